import json
import re
from urllib.parse import urlencode

import yaml

from harness import CHART, ROOT, background, get, run, wait_for, wait_until_ready
from load import RUN, k6_environment, replica

ALERTS = CHART / "files/alerts.yaml"
ALERT_TESTS = ROOT / "deploy/prometheus/alerts.test.yaml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((CHART / "files/dashboard.json").read_text())


def test_every_alert_has_a_passing_test_and_a_runbook_entry():
    run("promtool", "check", "rules", ALERTS)
    run("promtool", "test", "rules", ALERT_TESTS)
    tests = yaml.safe_load(ALERT_TESTS.read_text())["tests"]
    fired = {
        case["alertname"] for t in tests for case in t["alert_rule_test"] if case["exp_alerts"]
    }
    assert fired == {rule["alert"] for rule in RULES}
    for rule in RULES:
        page, anchor = rule["annotations"]["runbook"].split("#")
        assert anchor == rule["alert"].lower()
        assert f"### {rule['alert']}\n" in (ROOT / page).read_text()


def test_prometheus_finds_what_the_rules_and_the_dashboard_ask_for(secrets, tmp_path):
    config = (ROOT / "deploy/prometheus/prometheus.yaml").read_text()
    config = config.replace("kemd:9464", "127.0.0.1:9464").replace("5s", "2s")
    (tmp_path / "prometheus.yaml").write_text(config.replace("alerts.yaml", str(ALERTS)))
    prometheus = [
        "prometheus",
        f"--config.file={tmp_path}/prometheus.yaml",
        f"--storage.tsdb.path={tmp_path}/series",
        "--web.listen-address=127.0.0.1:9090",
    ]
    panels = [
        target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])
    ]
    variables = {"$job": "kemd", "$instance": ".*", "$__rate_interval": "10m"}
    panels = [re.sub(r"\$\w+", lambda name: variables[name[0]], panel) for panel in panels]

    with replica(secrets), background(*prometheus) as process:
        wait_until_ready(process, 9090, "/-/ready")
        wait_for("a scrape", lambda: query("kemd_ready"))
        run(RUN, "smoke", **k6_environment(tmp_path, secrets))
        run("promtool", "check", "metrics", stdin=get(9464, "/metrics")[1])
        wait_for("the load", lambda: query('rate(kemd_items_total{operation="decapsulate"}[10m])'))

        for expression in panels + [rule["expr"] for rule in RULES]:
            assert_selects_something(expression)
        for panel in panels:
            assert query(panel), f"no data for {panel}"
        for variable in DASHBOARD["templating"]["list"][1:]:
            metric, label = re.fullmatch(
                r"label_values\((\w+).*, (\w+)\)", variable["query"]
            ).groups()
            assert label in query(metric)[0]["metric"]

        def rules():
            return api("rules")["groups"][0]["rules"]

        wait_for("the rules", lambda: all(rule["health"] == "ok" for rule in rules()))
        assert len(rules()) == len(RULES)


def api(path, **parameters):
    status, body = get(9090, f"/api/v1/{path}?{urlencode(parameters)}")
    assert status == 200, body
    return json.loads(body)["data"]


def query(expression):
    return api("query", query=expression)["result"]


def assert_selects_something(expression):
    """Every metric exists, with the labels that it is grouped by and the values asked of it."""
    selectors = re.findall(r"\b(kemd_\w+|up)(?:\{(.*?)\})?", expression)
    assert selectors, expression
    grouped = {
        name for group in re.findall(r"by \((.*?)\)", expression) for name in group.split(", ")
    }
    for metric, matchers in selectors:
        series = query(metric)
        assert series, f"{metric} is not in the scrape"
        assert grouped <= series[0]["metric"].keys(), expression
        for label, values in re.findall(r'(\w+)=~?"(.*?)"', matchers):
            assert label in series[0]["metric"], expression
            # An outcome has no series until it happens, but each is also a reason, which has.
            faults = label == "outcome" and values != "OK"
            source = "kemd_refusals_total{reason" if faults else f"{metric}{{{label}"
            for value in values.split("|"):
                assert query(f'{source}=~"{value}"}}'), f"no {label} is {value}"
