#!/usr/bin/env bash
# Opens a report in headless Chromium: browser_test.sh BUILD [SCREENSHOT]
set -euo pipefail
command -v chromium >/dev/null || { echo "skipped: chromium is not installed" && exit 77; }
tacit=$(realpath "$1/tacit")
work=$(mktemp -d)
screenshot=$(realpath -m "${2:-$work/page.png}")
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >maps.json <<'MAPS'
{"<script>document.title='ran'</script>": ["SFO", "FAG"], "</svg><img src=x> & ]]>": ["SOF", "FFG"]}
MAPS
"$tacit" sweep reward-demo --out both/reward --backend cpu --set maps=maps.json --set seeds=2 \
  --set 'epsilons=[1, inf]' --set dqn.updates=50 --set ppo.rounds=5 >/dev/null
"$tacit" sweep identity-demo --out both/identity --backend cpu --set dqn.updates=200 \
  --set car.steps=50 --set evaluation.games=8 >/dev/null
"$tacit" report both --x map --y correlation --by method >/dev/null

open() {
  chromium --headless --no-sandbox --disable-gpu --user-data-dir="$work/profile" \
    --host-resolver-rules='MAP * ~NOTFOUND' --enable-logging=stderr "$@" 2>>browser.log
}
open --dump-dom "file://$work/both/report.html" >page.html
open --screenshot="$screenshot" --window-size=1050,9000 "file://$work/both/report.html"
fail() { echo "$1" && exit 1; }
figures=$(find both/figures -name '*.svg' | wc -l)
[ "$figures" -ge 18 ] || fail "only $figures figures"
[ "$(grep -c '^<figure ' page.html)" -eq "$figures" ] || fail "the page lacks some of the figures"
grep -q '<title>tacit report</title>' page.html || fail "a name ran as a script"
grep -q '&lt;script&gt;' page.html || fail "the map's name is not shown"
grep -E '<(script|img|link)|[" ]-?nan[, ]' page.html && fail "a name became markup, or a place is NaN"
grep CONSOLE browser.log && fail "the browser complained of the page"
# A blank page of this size packs into a tenth of that.
[ "$(stat -c %s "$screenshot")" -gt 400000 ] || fail "the screenshot is nearly blank"

# A file is read as XML, which is stricter than the page.
for figure in both/figures/*{maps,rewards,against-map}.svg; do
  open --dump-dom "file://$work/$figure" >figure.xml
  grep -q '</svg>' figure.xml && ! grep -q parsererror figure.xml || fail "$figure is not valid"
done
