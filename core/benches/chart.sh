#!/usr/bin/env bash
# Draws the table that speed.sh prints: chart.sh < TABLE > docs/kernel-speed.svg
set -euo pipefail

awk -F ' *[|] *' '
  function bar(y, share, colour) {
    return sprintf("<rect x=\"150\" y=\"%d\" width=\"%.0f\" height=\"8\" fill=\"%s\"/>", y, 360 * share, colour)
  }
  $4 + 0 > 0 {
    y = 54 + 22 * count++
    gsub("`", "", $2)
    rows = rows sprintf("<text x=\"142\" y=\"%d\" text-anchor=\"end\">%s</text>", y + 12, $2)
    rows = rows bar(y, $3 / $4, "#1f6fb2") bar(y + 8, $5 / $6, "#e0a030") "\n"
  }
  END {
    title = "Decapsulation time as a share of its target (shorter is faster)"
    end = 54 + 22 * count
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 640 %d\" font-family=\"sans-serif\" font-size=\"12\">\n", end + 20
    print "<title>" title "</title>"
    print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
    print "<text x=\"10\" y=\"20\" font-size=\"14\">" title "</text>"
    print bar(33, 0.03, "#1f6fb2") "<text x=\"165\" y=\"41\">in a batch of 64</text>"
    print "<g transform=\"translate(130)\">" bar(33, 0.03, "#e0a030") "<text x=\"165\" y=\"41\">alone</text></g>"
    printf "%s<path d=\"M510 48V%d\" stroke=\"#333\" stroke-dasharray=\"4 3\"/>\n", rows, end
    printf "<g text-anchor=\"middle\" transform=\"translate(0 %d)\">", end + 14
    print "<text x=\"150\">0</text><text x=\"330\">half</text><text x=\"510\">target</text></g>\n</svg>"
  }'
