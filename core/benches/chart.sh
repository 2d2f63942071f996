#!/usr/bin/env bash
# Draws the last table that speed.sh prints: chart.sh < OUTPUT > docs/kernel-speed.svg
set -euo pipefail

sed -n '/^| ML-KEM-768 by/,$p' | tail -n +3 | sort -t '|' -k 3 -g | awk -F ' *[|] *' '
  { name[NR] = $2; time[NR] = $3 }
  END {
    title = "One ML-KEM-768 decapsulation, in microseconds (shorter is faster)"
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 640 %d\" font-family=\"sans-serif\" font-size=\"13\">\n", 44 + 26 * NR
    print "<title>" title "</title>"
    print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
    print "<text x=\"10\" y=\"22\" font-size=\"15\">" title "</text>"
    for (row = 1; row <= NR; row++) {
      y = 12 + 26 * row
      width = 400 * time[row] / time[NR]
      printf "<text x=\"172\" y=\"%d\" text-anchor=\"end\">%s</text>", y + 14, name[row]
      printf "<rect x=\"180\" y=\"%d\" width=\"%.0f\" height=\"18\" fill=\"%s\"/>", y, width, name[row] ~ /^kemd/ ? "#1f6fb2" : "#999"
      printf "<text x=\"%.0f\" y=\"%d\">%s</text>\n", 186 + width, y + 14, time[row]
    }
    print "</svg>"
  }'
