apiVersion: 1
providers:
  - name: kemd
    type: file
    options: {path: /etc/grafana/dashboards}
