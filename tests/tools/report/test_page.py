"""Opens reports in Chromium, and uses them. Arguments: the tool, the recorder, and SuperTux's data folder."""

import json
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from browser import Browser

TOOL, RECORD, SUPERTUX = sys.argv[1:4]
FORMATS = Path(__file__).resolve().parents[2] / "formats"
OLD_SNAPSHOT, OLD_TRACE = f"{FORMATS}/snapshot-1.json", f"{FORMATS}/trace-1.json"
ODD_NAMES = [
    "<script>window.attacked=1</script>",
    "</script><img src=x onerror=window.attacked=1>/<!--<script>",
    '__proto__/"quoted" &amp; café \\xFF\\xFE.txt',
]


def setUpModule() -> None:
    global scratch, browser
    folder = tempfile.TemporaryDirectory(prefix="resmgr-", ignore_cleanup_errors=True)
    unittest.addModuleCleanup(folder.cleanup)
    scratch = Path(folder.name)
    browser = Browser()
    unittest.addModuleCleanup(browser.driver.quit)


def record(what: str) -> None:
    subprocess.run([RECORD, scratch, what], check=True)


def open_report(*inputs: str) -> None:
    subprocess.run([TOOL, "report", "--quiet", *inputs], cwd=scratch, check=True)
    browser.open(scratch / "report.html")


def column(table: str, number: int) -> list[str]:
    return browser.texts(f"#{table} td:nth-child({number})")


def row_count(table: str) -> int:
    return int(browser.texts(f"#{table} .pager span")[0].split(" of ")[1].replace(",", ""))


def is_shown(selector: str) -> bool:
    return browser.run("return Boolean(document.querySelector(arguments[0])?.offsetHeight)", selector)


def pixels_of(canvas: str, colour: str) -> int:
    """How many of a chart's pixels have one of the style's colours."""
    return browser.run(
        f"const canvas = byId('{canvas}'), wanted = parseInt(colour('{colour}').slice(1), 16);"
        "const pixels = new DataView(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer);"
        "let count = 0;"
        "for (let at = 0; at < pixels.byteLength; at += 4) count += pixels.getUint32(at) === wanted * 256 + 255;"
        "return count;"
    )


class PageTest(unittest.TestCase):
    def tearDown(self) -> None:
        self.assertEqual(browser.take_errors(), [])
        self.assertEqual(browser.requests(), [(scratch / "report.html").as_uri()])


class SuperTux(PageTest):
    @classmethod
    def setUpClass(cls) -> None:
        record(SUPERTUX)
        cls.resources = json.loads((scratch / "snapshot.json").read_text("utf-8"))["resources"]
        cls.events = json.loads((scratch / "trace.json").read_text("utf-8"))["traceEvents"]
        open_report("snapshot.json", "trace.json")

    def setUp(self) -> None:
        browser.type("#search", " ")

    def of_kind(self, kind: str) -> list[dict]:
        return [event for event in self.events if event.get("cat") == kind]

    def test_names_stay_text(self) -> None:
        for name in ODD_NAMES:
            browser.type("#search", name)
            self.assertEqual(column("resources", 1), [name])
            browser.click("#resources tbody tr")
            self.assertEqual(browser.texts("#detail h2"), [name])
            self.assertIn(f"group “<b>menu” of bank “levels” → {name}", browser.texts("#detail li"))
        self.assertTrue(set(ODD_NAMES) <= set(column("blocking", 1)))
        self.assertEqual(browser.run("return [window.attacked, document.querySelector('img, b, body script')]"), [None, None])

    def test_the_trace_keeps_the_rules_of_its_format(self) -> None:
        ends: dict[int, list[int]] = {}
        for span in sorted((e for e in self.events if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
            outer = ends[span["tid"]] = [end for end in ends.get(span["tid"], []) if end > span["ts"]]
            self.assertTrue(all(span["ts"] + span["dur"] <= end for end in outer), f"{span} does not nest")
            outer.append(span["ts"] + span["dur"])
        pairs = {phase: [(e["id"], e["name"]) for e in self.events if e["ph"] == phase] for phase in "be"}
        self.assertEqual(pairs["b"], pairs["e"])
        self.assertEqual(len(dict(pairs["b"])), len(pairs["b"]))
        self.assertLessEqual(set(ends), {e["tid"] for e in self.events if e["name"] == "thread_name"})

    def test_the_findings_agree_with_the_data(self) -> None:
        loads = self.of_kind("load")
        slowest = max(loads, key=lambda event: event["args"]["load_us"])
        self.assertEqual((row_count("slowest"), "load " + column("slowest", 1)[0]), (len(loads), slowest["name"]))
        self.assertEqual(row_count("blocking"), len(self.of_kind("wait")))
        self.assertIn("images/background/antarctic/arctis2.png", column("blocking", 1))
        unused = [r for r in self.resources + [e["args"] for e in self.of_kind("evict")] if r.get("unused")]
        self.assertEqual(row_count("unused"), len(unused))
        self.assertTrue(all(name.startswith("images/creatures/yeti/") for name in column("unused", 1)))
        times = Counter(event["name"] for event in loads if event["args"]["result"] == "RM_OK")
        self.assertEqual(row_count("again"), sum(count > 1 for count in times.values()))

    def test_the_table_searches_sorts_pages_and_explains(self) -> None:
        self.assertEqual(row_count("resources"), len(self.resources))
        browser.click("#resources th button")
        browser.click("#resources .pager button:last-child")
        self.assertEqual(column("resources", 1), sorted(r["name"] for r in self.resources)[20:40])
        browser.type("#search", "IMAGE snowball\\snowball.sprite .png")
        browser.click("#resources tbody tr")
        chain = "group “icy island” of bank “levels” → images/creatures/snowball/snowball.sprite → "
        self.assertIn(chain + column("resources", 1)[0], browser.texts("#detail li"))
        browser.type("#search", "failed images/missing")
        browser.click("#resources tbody tr")
        self.assertRegex(browser.texts("#detail")[0], r"not found.*record\.c:\d+ took 1")
        browser.type("#search", "nothing like this")
        self.assertTrue(is_shown("#resources .empty"))

    def test_the_charts_draw_zoom_and_answer_the_pointer(self) -> None:
        self.assertGreater(pixels_of("timeline", "decode"), 100)
        self.assertGreater(pixels_of("timeline", "wait"), 0)
        self.assertGreater(pixels_of("memory", "finalize"), 0)
        picture = "return byId('timeline').toDataURL() + byId('memory').toDataURL()"
        whole = browser.run(picture)
        browser.click("#zoom-in")
        self.assertTrue(browser.run(picture) != whole)
        browser.click("#zoom-reset")
        self.assertTrue(browser.run(picture) == whole)
        browser.point_at("#memory", 1100, 50)
        self.assertIn("of a budget of 64 MiB", browser.texts("#tip")[0])

    def test_the_treemap_opens_a_folder(self) -> None:
        self.assertTrue(browser.texts(".tile")[0].startswith("image"))
        browser.click(".tile")
        self.assertTrue(browser.texts("#crumbs")[0].startswith("All › image › images, "))
        self.assertTrue(any(text.startswith("creatures") for text in browser.texts(".tile")))


class FirstVersion(PageTest):
    def test_the_page_still_shows_it(self) -> None:
        open_report(OLD_SNAPSHOT, OLD_TRACE)
        self.assertEqual([row_count(table) for table in ("resources", "slowest", "blocking", "unused")], [2, 2, 1, 2])

    def test_a_snapshot_will_do_alone(self) -> None:
        open_report(OLD_SNAPSHOT)
        self.assertEqual([is_shown(part) for part in ("#timeline", ".no-trace", ".tile")], [False, True, True])

    def test_a_trace_will_do_alone(self) -> None:
        open_report(OLD_TRACE)
        self.assertEqual([is_shown(part) for part in ("#timeline", "#notice", "#resources")], [True, True, False])


class Pools(PageTest):
    def test_a_pool_has_its_figures_and_a_resource_its_share_and_level(self) -> None:
        snapshot = json.loads(Path(OLD_SNAPSHOT).read_text("utf-8"))
        snapshot["pools"] = [{"name": "vram", "budget": 1 << 20, "bytes": 4096, "peak_bytes": 8192}]
        snapshot["resources"][0] |= {"charges": [{"pool": "vram", "bytes": 4096}]}
        snapshot["resources"][0] |= {"detail_levels": 6, "detail": 2, "wanted_detail": 0}
        (scratch / "pools.json").write_text(json.dumps(snapshot))
        open_report("pools.json")
        self.assertRegex(browser.texts("#figures dt")[-1], r"^Pool “vram” \(budget 1[.0]* MiB\)$")
        browser.type("#search", "vram")
        self.assertRegex("".join(column("resources", 5)), r"^4[.0]* KiB$")
        browser.click("#resources tbody tr")
        self.assertIn("2 of 0 to 5; 0 is wanted", browser.texts("#detail dd"))


class WrongData(PageTest):
    def notice_for(self, text: str) -> str:
        (scratch / "wrong.json").write_text(text)
        open_report("wrong.json")
        self.assertEqual(len(browser.take_errors()), 1)
        self.assertFalse(is_shown("main"))
        return browser.texts("#notice")[0]

    def test_a_later_version_asks_for_a_newer_tool(self) -> None:
        self.assertIn("newer resmgr", self.notice_for('{"resmgr_snapshot": 12}'))
        self.assertIn("newer resmgr", self.notice_for('{"otherData": {"resmgr_trace": 2}}'))

    def test_broken_json_is_named_and_stays_data(self) -> None:
        self.assertIn("JSON", self.notice_for('{"resmgr_snapshot":1}</script><script>window.attacked=1</script>}'))
        self.assertIsNone(browser.run("return window.attacked"))


class HundredThousand(PageTest):
    def test_the_page_stays_small_and_answers(self) -> None:
        record("100000")
        open_report("trace.json", "snapshot.json")
        self.assertEqual(row_count("resources"), 100000)
        self.assertIn("dropped its oldest", browser.texts("#notice")[0])
        browser.type("#search", "item99999")
        browser.click("#resources tbody tr")
        self.assertRegex(browser.texts("#detail li")[0], r"^the caller .*item0 .*\(99,988 more\).*item99999$")
        self.assertLess(browser.run("return document.querySelectorAll('*').length"), 10000)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]], verbosity=2)
