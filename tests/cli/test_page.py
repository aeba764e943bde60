"""The HTML page, driven in headless Chromium."""

import json
import os
import shutil

import pytest

from contention import HIT, SOURCE, calm, contend, start

webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is not installed")
Keys = webdriver.Keys

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]
TABLES = ["data", "functions", "lines"]
# Clicks the first control of each kind in each section, then of the kinds that this brought out.
CLICK_ALL = """
const clicked = new Set();
for (let round = 0; round < 2; round++) {
    for (const control of document.querySelectorAll("details:not([open]) > summary, button, a")) {
        const kind = [control.closest("section")?.id, control.className,
                      control.parentNode.className, control.hash?.split("-")[0]].join();
        if (control.isConnected && !clicked.has(kind) && clicked.add(kind))
            control.click();
    }
    await new Promise((resolve) => setTimeout(resolve, 20));
}
return [...new Set([...document.links].map((link) => link.hash))];
"""


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script
        self.data = json.loads(self.texts("script#data")[0])

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression):
        return self.run(f"return [...document.querySelectorAll(arguments[0])]"
                        f".map((e) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def cells(self, selector):
        return self.each(selector, "[...e.children].map((cell) => cell.textContent)")

    def spans(self, selector):
        """Where each element is drawn, in bytes of a 64-byte line."""
        return self.each(selector, "[e.textContent, ...[e.offsetLeft, e.offsetWidth].map("
                                   "(x) => Math.round(64 * x / e.parentNode.offsetWidth))]")

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def focused(self, expression):
        return self.run("await new Promise((resolve) => setTimeout(resolve, 20));"
                        f"const e = document.activeElement; return {expression}")


@pytest.fixture(scope="module")
def browser():
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not chromedriver:
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(chromedriver)
    with webdriver.Chrome(options=options, service=service) as driver:
        driver.get("about:blank")
        yield driver


@pytest.fixture
def show(browser, linesight, tmp_path):
    """show(*args) opens a new page. It must then log nothing, and ask for nothing but itself."""
    path = tmp_path / "page.html"

    def show(*args, width=1280, scheme="light"):
        linesight(*args, "-o", path)
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        browser.get_log("performance")
        browser.get(path.as_uri())
        return Page(browser)

    yield show
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"}
    assert requests - {"data:,"} == {path.as_uri()}


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(SOURCE)


@pytest.fixture(scope="module")
def contended(encode, program):
    """Two findings, and more cache lines than a table shows at first."""
    return encode(start(program) + contend("queue", "queue+8", 600) +
                  contend("stats", "stats+8", 100, weight=150) + calm(200) +
                  f"sample tid=101 ip=work addr=own+64 {HIT} weight=5 repeat=30 stride=64\n")


def click_through(page):
    """Also checks that each link has a target, and that nothing is undefined or too wide."""
    links = page.run(CLICK_ALL)
    assert page.run("""return arguments[0].filter((hash) => {
        const [, table, row] = hash.match(/^#(data|functions|lines)-(\\d+)$/) ?? [];
        return table ? row > arguments[1][table].rows.length : !document.querySelector(hash);
    })""", links, page.data["overview"]) == []
    text = page.texts("header")[0] + page.texts("main")[0]
    assert not [word for word in ("undefined", "NaN", "null", "[object") if word in text]
    assert page.run("const e = document.documentElement; return e.scrollWidth - e.clientWidth") == 0
    return links


def test_finding_and_its_picture(show, contended):
    page = show("html", "-i", contended)
    assert page.texts(".card h3") == ["1. False sharing in queue.head, queue.tail",
                                      "2. False sharing in stats.left, stats.right"]
    findings = page.data["explain"]["findings"]
    assert page.texts(".card .share b") == [f"{one['cost']['share']:.0%}" for one in findings]
    assert page.texts(".fix dd") == [one["advice"].replace("`", "") for one in findings]
    assert page.texts("#finding-1 .evidence dd")[0].startswith(
        "Measured: 1,200 loads took the line from another core, 200 cycles each")
    assert page.spans("#finding-1 .present .member") == [["A", 0, 8], ["B", 8, 8]]
    assert page.texts("#finding-1 .present .lane .heading") == ["producer 101", "consumer 102"]
    assert page.spans("#finding-1 .present .mark") == [["RW", 0, 8], ["RW", 8, 8]]
    assert page.texts("#finding-1 .suggested .bytes .heading") == ["line 0", "line 1"]
    assert page.spans("#finding-1 .suggested .member") == [["A", 0, 8], ["▸B", 0, 8]]
    assert [row[1:4] for row in page.cells("#finding-1 .accessor")] == [
        [f"{value:,}" for value in (one["reads"], one["writes"], one["cost"]["value"])]
        for one in findings[0]["accessors"]]
    assert page.texts("#finding-1 .accessor .source") == [
        "void push(void) { queue.head++; }", "void pop(void) { queue.tail++; }"]


def test_each_thread_is_drawn_on_its_own_element(show, encode, program):
    page = show("html", "-i", encode(start(program) + contend("own", "own+8", 100)))
    assert page.spans(".present .mark") == [["RW", 0, 8], ["RW", 8, 8]]
    assert page.spans(".suggested .mark") == [["RW", 0, 8], ["RW", 0, 8]]


def test_numbers_equal_the_json(show, contended):
    page = show("html", "-i", contended)
    overview = page.data["overview"]
    assert [row[:2] + row[3:4] for row in page.cells(".level:not(.head)")] == [
        [level["name"], f"{level['loads']:,}", f"{level['latency'] / level['timed']:,.0f}"]
        for level in overview["levels"]]
    assert page.each(".level .strip", "e.querySelectorAll('.column').length") == [
        sum(map(bool, level["histogram"])) for level in overview["levels"]]
    assert [row[1::2] for row in page.cells(".region:not(.head)")] == [
        [row["start"], f"{row['samples']:,}"] for row in overview["heat"]["rows"]]
    matrix = page.cells(".matrix tbody tr")
    assert len(overview["contention"]["cells"]) == 2
    for cell in overview["contention"]["cells"]:
        assert matrix[cell["writer"]][1 + cell["victim"]] == f"{cell['cost']:,}"
    page.find("#lines .more").click()
    for table in TABLES:
        assert [row[3:] for row in page.cells(f"#{table} .entry")] == [
            [f"{row[name]:,}" for name in ("cost", "samples", "loads", "stores", "hitm")]
            for row in overview[table]["rows"]]


def test_keyboard(show, contended):
    page = show("html", "-i", contended)
    page.press(Keys.TAB * 4, Keys.ENTER)
    assert page.focused("e.textContent") == "Addresses over time"
    page.press(Keys.TAB, Keys.ARROW_RIGHT)
    assert page.focused("getComputedStyle(e).outlineStyle") == "solid"
    row = page.data["overview"]["heat"]["rows"][0]
    assert f": {row['cells'][1]:,} sample" in page.texts("#heat .readout")[0]
    page.press(Keys.TAB, Keys.ARROW_DOWN)
    assert page.focused("e.title") == "producer 101 costs consumer 102 135,000 cycles"
    page.press(Keys.ENTER)
    assert page.focused("e.parentNode.id") == "finding-1"

    page.find("#functions input").send_keys("PUS")
    assert page.texts("#functions .name") == ["push"]
    page.press(Keys.ESCAPE, Keys.TAB * 2, Keys.ENTER)
    assert page.texts("#functions .name") == ["pop", "push", "work"]
    page.press(Keys.ENTER)
    assert page.texts("#functions .name") == ["work", "push", "pop"]
    assert page.focused("e.parentNode.ariaSort") == "descending"

    page.find("#data input").send_keys("no such name")
    assert page.texts("#data .name") == []
    page.find("#functions .entry:nth-child(3) .name").send_keys(Keys.ENTER)
    page.press(Keys.TAB * 3, Keys.ENTER)
    assert page.focused("[e.textContent, e.ariaExpanded]") == ["queue.head", "true"]


def test_link_to_a_row_that_is_not_shown(show, contended):
    page = show("html", "-i", contended)
    rows = page.data["overview"]["lines"]["rows"]
    assert len(page.texts("#lines .name")) < len(rows)
    page.run(f"location.hash = 'lines-{len(rows)}'")
    assert page.focused("e.textContent") == rows[-1]["address"]


def test_narrow_and_dark(show, contended):
    page = show("html", "-i", contended, width=380, scheme="dark")
    assert page.each("body", "getComputedStyle(e).backgroundColor") == ["rgb(20, 23, 27)"]
    page.find(".theme").click()
    assert page.each("body", "getComputedStyle(e).backgroundColor") == ["rgb(247, 247, 245)"]
    assert {"#finding-2", "#data-1", "#functions-1", "#lines-1"} <= set(click_through(page))


def test_timer_capture_shows_time(show, stored_demo):
    page = show("html", "-i", stored_demo / "before/perf.data", "--binaries", stored_demo)
    assert page.texts(".card .share") == ["99% of sampled time"]
    assert "no cache levels or latencies" in page.texts("#levels .absent")[0]
    assert "cycle" not in "".join(page.texts("header, main")).lower()
    click_through(page)


def test_diff(show, stored_demo):
    page = show("diff", stored_demo / "before/perf.data", stored_demo / "after/perf.data",
                "--binaries", stored_demo, "--html")
    assert page.texts("#changes h3") == ["✓ fixed False sharing in jobs"]
    assert page.texts("#changes summary .share b") == ["99% → none"]
    assert page.texts(".side.before .present .member") == ["A", "B"]
    assert page.texts(".side.after .absent") == ["Not found in this capture."]
    click_through(page)


def test_empty_sections_say_why(show, encode):
    page = show("html", "-i", encode(start()))
    assert page.each("section", "e.querySelectorAll('.absent').length") == [1] * 7
    assert "cannot tell" in page.texts("#findings .absent")[0]


def test_names_stay_text(show, encode):
    names = ("</script><u>", "=\x1b[1m',\u202e\udcff")
    mapping = "<!--<script><img src=x onerror=alert(1)>"
    scenario = start(names=names) + f'mmap2 start=0x10000 size=8K prot=rwx file="/{mapping}"\n'
    page = show("html", "-i", encode(scenario + contend(0x10000, 0x10008, 100,
                                                        ips=(0x11000, 0x11040))), width=380)
    assert page.texts(".present .lane .heading") == [
        "</script><u> 101", "=\\x1b[1m',\\u202e\ufffd 102"]
    assert mapping in page.texts("#lines .entry")[0]
    click_through(page)
    assert page.texts("u, img") == [] and len(page.texts("script")) == 2


def test_real_capture(show, captures):
    page = show("html", "-i", captures / "memory/cfl-c2c-callchain-contended.data")
    assert len(page.texts("#findings .card")) == len(page.data["explain"]["findings"]) > 0
    assert "Finding 1" in page.texts("#lines .entry")[0]
    click_through(page)
