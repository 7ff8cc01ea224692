"""The HTML report, in Chromium."""

import base64
import hashlib
import io
import json
import os
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from pypdf import PdfReader

from texstat_cli.report import html

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LONG_NAME = "lot_2024-117_sintered_bronze_bearing_field_03.tif"
ROWS = "#summary tbody tr:visible td:first-child"
CRACK = np.s_[700:703, 150:330]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def report(browser, texstat, here):
    """Run a command and open its page, which must raise no error and fetch nothing."""
    page = browser.new_page()
    page.set_default_timeout(10_000)
    events = []
    for event in ("dialog", "pageerror", "request"):
        page.on(event, events.append)

    def open_page(*words):
        texstat(*words, "--report", "r.html", "--jobs", "1")
        page.goto((here / "r.html").as_uri())
        return page

    yield open_page
    fetched = {event.url for event in events if not event.url.startswith("data:")}
    assert fetched == {(here / "r.html").as_uri()}
    page.close()


@pytest.fixture
def batch(report, save):
    """Two that pass, two that fail, and one that is missing."""
    passing = save("good.tif"), save(LONG_NAME)
    failing = save("nonstationary.tif", ramp=2), save("steep.tif", ramp=5)
    return report("assess", *passing, *failing, "absent.tif", "--tolerance", "0.2")


@pytest.fixture
def parts(report, save, smooth):
    """Two tall parts, of which one is cracked."""
    cracked = smooth((1270, 500))
    cracked[CRACK] -= 8
    return report("scan", save("sound.tif", smooth((1270, 500))), save("cracked.tif", cracked))


def pixels_of(image):
    content = base64.b64decode(image.get_attribute("src").partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(content)), float)


def test_the_top_says_how_many_failed_and_which_is_worst(batch):
    assert batch.inner_text("#headline") == "2 of 5 images failed and 1 could not be analysed."
    assert batch.inner_text("#worst").startswith("The worst is steep.tif. The grey level runs")
    batch.fill("#filter", "good")
    batch.click("#worst a")
    assert batch.locator("article:target:visible h3").inner_text().startswith("steep.tif")


def test_filters_match_results_as_whole_words_and_count_what_is_shown(batch):
    passing = ["good.tif", LONG_NAME]
    for text, names in {
        "representative": passing,
        "passed": passing,
        "FAILED": ["steep.tif", "nonstationary.tif"],
        "fail stee": ["steep.tif"],
        "ronze": [LONG_NAME],
        "error": ["absent.tif"],
        "nothing": [],
    }.items():
        batch.fill("#filter", text)
        assert batch.locator(ROWS).all_inner_texts() == names
        assert batch.locator("article:visible").count() == len(names)
        assert batch.inner_text("#shown") == f"Filtered by “{text}”: {len(names)} of 5 shown."
    batch.fill("#filter", "")
    assert batch.inner_text("#shown") == "5 of 5 shown."
    batch.click(".counts [data-verdict=representative]")
    assert batch.locator(ROWS).all_inner_texts() == passing


def test_a_filtered_page_says_so_in_print(batch):
    batch.emulate_media(media="print")
    assert not batch.is_visible("#shown")
    batch.emulate_media(media="screen")
    batch.fill("#filter", "passed")
    batch.emulate_media(media="print")
    assert batch.locator("#shown:visible").inner_text() == "Filtered by “passed”: 2 of 5 shown."


def test_a_phone_shows_names_whole_and_needs_no_sideways_scrolling(batch):
    batch.set_viewport_size({"width": 390, "height": 800})
    lines = "link => new Set([...link.getClientRects()].map(box => box.top)).size"
    links = batch.locator("#summary a")
    counted = {link.inner_text(): link.evaluate(lines) for link in links.all()}
    assert counted.pop(LONG_NAME) <= 2
    assert set(counted.values()) == {1}
    assert batch.evaluate("document.documentElement.scrollWidth") == 390
    assert batch.locator(".scroll").evaluate("box => box.scrollWidth - box.clientWidth") == 0


@pytest.mark.parametrize("width", [390, 1100])
def test_the_focus_never_hides_under_the_sticky_heading(report, save, width):
    page = report("assess", save("good.tif"), *(f"absent_{index}.tif" for index in range(25)))
    page.set_viewport_size({"width": width, "height": 500})
    page.locator("#summary a").last.focus()
    is_on_top = """() => {
        const box = document.activeElement.getBoundingClientRect();
        return document.elementFromPoint(box.left + 2, box.top + 2) === document.activeElement;
    }"""
    for _ in range(25):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_on_top)


def test_columns_sort_by_their_numbers(report, save, smooth):
    levels = {"a.tif": 0, "b.tif": -11, "c.tif": 5}
    page = report("assess", *(save(name, smooth() + level) for name, level in levels.items()))
    page.locator("#summary th button").nth(2).click()
    assert page.locator(ROWS).all_inner_texts() == ["b.tif", "a.tif", "c.tif"]


def test_users_text_stays_text(report, save, here, rng):
    markup = "<img src=x onerror=alert(1)>"
    rows = (f"{markup}{row}</text>,{(row > 40) * 5 + rng.normal():.3f}\n" for row in range(90))
    (here / "series.csv").write_text("when,value\n" + "".join(rows))
    names = save(f"{markup}.tif"), save(os.fsdecode(b"caf\xe9_\n.tif")), "series.csv"
    page = report("scan", *names)
    shown = {f"{markup}.tif", r"caf\xe9_\n.tif", "series.csv"}
    assert set(page.locator(ROWS).all_inner_texts()) == shown
    assert f"change after {markup}40</text>" in page.inner_text("#image-1 figure")
    decoded = (
        "Promise.all([...document.images].map(image => image.decode())).then(all => all.length)"
    )
    assert page.evaluate(decoded) >= 6


def test_a_tall_part_is_legible_and_its_crack_has_a_close_up(parts):
    overview = parts.locator("#image-1 .picture").first
    assert overview.bounding_box()["width"] >= 240
    assert overview.locator("b").all_inner_texts() == ["1"]
    close_up = parts.locator("#image-1 .close-up figure")
    assert close_up.locator("figcaption").inner_text().startswith("1: ")
    pixels = pixels_of(close_up.locator("img"))[..., 0]
    assert close_up.locator("img").bounding_box()["width"] >= pixels.shape[1]
    rows, columns = np.nonzero(pixels < 0.4 * np.median(pixels))
    assert (np.ptp(rows) + 1, np.ptp(columns) + 1) == (3, 180)
    touches = (
        """(path, points) => points.some(([x, y]) => path.isPointInStroke(new DOMPoint(x, y)))"""
    )
    points = 1000 * (np.column_stack([columns, rows]) + 0.5) / pixels.shape[::-1]
    assert not close_up.locator("path").evaluate(touches, points.tolist())


def test_a_picture_is_enlarged_from_the_keyboard(parts):
    parts.locator("#image-1 .picture").first.focus()
    parts.keyboard.press("Enter")
    parts.check("#zoom")
    assert parts.locator("dialog img").bounding_box()["width"] >= 1000
    assert parts.is_visible("dialog svg")
    parts.uncheck("#outlines")
    assert not parts.is_visible("dialog svg")
    parts.keyboard.press("Escape")
    assert not parts.is_visible("dialog")


def test_scores_share_one_scale_on_which_only_the_cracked_part_glows(parts):
    scores = parts.locator("figure:has(.key)")
    cracked, sound = (pixels_of(image) for image in scores.locator("img").all())
    assert (cracked[..., 0] - cracked[..., 2]).max() > 100
    assert (sound[..., 0] - sound[..., 2]).max() < 20
    first, second = scores.locator(".key").all()
    assert first.evaluate("key => key.outerHTML") == second.evaluate("key => key.outerHTML")
    assert "significant" in first.inner_text()


def test_a_pool_that_fails_heads_the_page(report, save, smooth):
    fields = [save(f"{level}.tif", smooth() + level) for level in range(3)]
    page = report("assess", *fields, "--pool")
    assert page.inner_text("#conclusion h2") == "Pooled: inconsistent"
    assert "DIFFER" in page.inner_text("#conclusion")
    assert page.inner_text("#headline") == "Taken one by one, all 3 images passed."


def test_a_pool_that_cannot_be_made_says_why(report, save, smooth):
    tifffile.imwrite("narrow.tif", (128 + 20 * smooth()).astype(np.uint8))
    page = report("assess", save("deep.tif"), "narrow.tif", "--pool")
    assert page.inner_text("#conclusion h2") == "There is no pooled result."
    assert "narrow.tif" in page.inner_text("#conclusion")


def test_a_comparison_heads_the_page_with_its_charts(report, save, smooth):
    page = report("compare", save("a.tif"), save("b.tif", smooth() + 2))
    assert page.inner_text("#conclusion h2") == "Comparison: different"
    assert page.locator("#conclusion figcaption").first.inner_text() == "Mean: different"


def test_the_command_repeats_the_run_without_its_settings_file(report, texstat, save):
    settings = Path("texstat.toml")
    settings.write_text("alpha = 0.2\n[assess]\ntolerance = {mean = 0.3}\n")
    words = ("assess", save("my field.tif"), "--crop", "10:200,20:", "--format", "json")
    first = json.loads(texstat(*words).out)
    program, *repeat = shlex.split(report(*words).inner_text("#command"))
    settings.unlink()
    again = json.loads(texstat(*repeat).out)
    assert (program, again, again["settings"]["alpha"]) == ("texstat", first, 0.2)


def test_a_long_batch_keeps_the_pictures_of_its_worst(report, save, monkeypatch):
    monkeypatch.setattr(html, "ROOM_FOR_PICTURES", 1)
    monkeypatch.setattr(html, "ROOM_FOR_STAMPS", 1)
    page = report("assess", save("a.tif"), save("b.tif"), save("worst.tif", ramp=5))
    cards = page.locator("article").all()
    assert [card.locator("img").count() for card in cards] == [6, 1, 0]
    assert [card.locator(".abridged").count() for card in cards] == [0, 1, 1]
    assert cards[0].inner_text().startswith("worst.tif")
    assert max(pixels_of(cards[1].locator("img")).shape) <= 200


def test_the_phase_that_is_measured_is_the_one_that_is_tinted(report, save, smooth):
    name = save("dense.tif", 5.0 * (smooth(sigma=3) > -0.8) + 0.3 * smooth(sigma=0.5))
    page = report("assess", name, "--threshold", "auto", "--phase", "1", "--limit", ":50%")
    assert "OUTSIDE" in page.inner_text("#worst")
    overlay = pixels_of(page.get_by_alt_text("Phases"))
    assert np.mean(np.ptp(overlay, 2) > 40) == pytest.approx(0.79, abs=0.08)


def test_the_worst_under_a_limit_is_the_furthest_outside_it(report, save, smooth):
    levels = {"near.tif": 0, "over.tif": 1, "far.tif": 2}
    textures = (texture - texture.mean() for texture in (smooth(), smooth(), smooth()))
    names = [save(name, own + levels[name]) for name, own in zip(levels, textures, strict=True)]
    page = report("assess", *names, "--limit", ":20000")
    assert page.locator(ROWS).all_inner_texts() == ["far.tif", "over.tif", "near.tif"]


def test_a_comparison_lists_the_same_phases_for_every_field(report, save):
    stripes = np.arange(250) % 10 + np.zeros((250, 1))
    page = report("compare", save("a.tif", 1.0 * (stripes < 4)), save("b.tif", 1.0 * (stripes < 6)))
    cells = page.locator("#summary td[data-title^=Phases]").all_inner_texts()
    assert cells == ["60.0% / 40.0%", "40.0% / 60.0%"]


def test_a_drifting_image_counts_as_out_of_limit_and_one_tile_has_all_failures(
    report, save, smooth
):
    high = save("lot8/high.tif", 3 + smooth() + np.linspace(-3, 3, 256), ramp=0)
    names = high, save("lot7/steep.tif", ramp=5), save("lot7/good.tif")
    page = report("assess", *names, "--tolerance", "0.2", "--limit", ":21000")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.inner_text(".counts [data-verdict='out of limit'] b") == "1"
    page.click(".counts [data-verdict=failed]")
    assert page.locator(ROWS).all_inner_texts() == ["high.tif", "steep.tif"]
    page.click("#clear")
    page.fill("#filter", "lot7")
    assert page.locator(ROWS).all_inner_texts() == ["steep.tif", "good.tif"]


def test_the_rows_follow_a_box_that_the_browser_refills(batch):
    batch.evaluate("filter_ = document.querySelector('#filter'); filter_.value = 'failed'")
    batch.evaluate("dispatchEvent(new Event('pageshow'))")
    batch.wait_for_selector("#shown.filtered")
    assert batch.locator(ROWS).count() == 2


@pytest.fixture
def porous(save, smooth):
    """Write a field with so large a share of dark pores."""

    def write(name, share, ramp=0.0):
        values = smooth() + ramp * np.linspace(-1, 1, 256)
        return save(name, 8.0 * (values > np.quantile(values, share)))

    return write


PORES = ("--threshold", "24000", "--phase", "0")


@pytest.fixture
def lot(report, porous):
    """Under a limit of 10%: two within, one near, two outside, and one that only drifts."""
    shares = {"a": 0.03, "b": 0.04, "near": 0.1, "over": 0.2}
    for name, share in shares.items():
        porous(f"lot8/{name}.tif", share)
    porous("lot8/worst.tif", 0.4, ramp=2)
    porous("lot8/drifts.tif", 0.03, ramp=2)
    return report("assess", "lot8", "absent.tif", *PORES, "--limit", ":10%")


def test_an_image_that_drifts_counts_among_those_out_of_limit(lot):
    lot.click(".counts [data-verdict='out of limit']")
    assert lot.locator(ROWS).all_inner_texts() == ["worst.tif", "over.tif"]
    lot.click(".counts [data-verdict=failed]")
    assert lot.locator(ROWS).all_inner_texts() == ["worst.tif", "over.tif", "drifts.tif"]
    lot.click("#clear")
    assert lot.locator(ROWS).count() == 7


def test_an_undecided_limit_is_not_called_a_failure(lot):
    assert lot.inner_text("h1") == "Phase fractions"
    assert lot.inner_text("#headline").startswith("3 of 7 images failed, 1 could not be told from")


def test_the_table_says_why(lot):
    reasons = lot.locator("td.why").all_inner_texts()
    assert "is OUTSIDE the limit of at most 10%" in reasons[0]
    assert reasons[2].startswith("Phase 0 runs from")
    assert reasons[-1] == ""


def test_a_search_finds_a_folder_and_lasts_after_back(lot):
    lot.fill("#filter", "lot8/")
    assert lot.locator(ROWS).count() == 6
    lot.fill("#filter", "failed")
    lot.wait_for_timeout(1500)  # Chromium notes a form's state a second after it changes.
    lot.goto("data:text/html,elsewhere")
    lot.go_back()
    lot.wait_for_selector("#shown.filtered")
    assert lot.locator(ROWS).count() == 3


def test_many_tiles_fit_a_phone(lot):
    lot.set_viewport_size({"width": 390, "height": 800})
    spills = "all => all.some(one => one.scrollWidth > one.clientWidth)"
    assert not lot.eval_on_selector_all("html, .counts button", spills)


def test_a_phone_cuts_no_figure_short(parts):
    parts.set_viewport_size({"width": 390, "height": 800})
    assert not parts.eval_on_selector_all(
        ".wide", "all => all.some(one => one.scrollWidth > one.clientWidth)"
    )


def test_without_a_limit_nothing_is_said_to_pass(report, porous, here):
    page = report("assess", porous("a.tif", 0.1), porous("b.tif", 0.1), *PORES)
    assert page.inner_text("#headline") == "All 2 images are representative. No limit was set."
    assert hashlib.sha256((here / "a.tif").read_bytes()).hexdigest() in page.content()


def test_the_one_picture_that_is_kept_is_the_tinted_one(report, porous, monkeypatch):
    monkeypatch.setattr(html, "ROOM_FOR_PICTURES", 0)
    page = report("assess", porous("a.tif", 0.2), *PORES)
    assert np.ptp(pixels_of(page.locator("article img")), axis=-1).max() > 40


def test_a_tall_part_opens_larger_and_at_its_defect(parts):
    picture = parts.locator("article .picture").first
    width = picture.bounding_box()["width"]
    picture.click()
    assert parts.locator("#enlarged .picture").bounding_box()["width"] > 1.9 * width
    for _ in range(2):
        view, tag = (parts.locator(one).bounding_box() for one in ("#enlarged", "#enlarged b"))
        assert view["y"] < tag["y"] < view["y"] + view["height"] - 50
        parts.check("#zoom")


def test_every_printed_page_of_the_table_has_its_headings(report, save, smooth):
    page = report("assess", *(save(f"{n}.tif", smooth((64, 64))) for n in range(70)))
    page.add_style_tag(content="article, header, footer { display: none }")
    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages]
    with_rows = [sheet for sheet in sheets if ".tif" in sheet and "\u00b1" in sheet]
    assert len(with_rows) > 1
    assert all("Result" in sheet for sheet in with_rows)


def test_fields_over_a_pooled_limit_are_not_said_to_pass(report, porous):
    fields = porous("a.tif", 0.1), porous("b.tif", 0.1)
    page = report("assess", *fields, *PORES, "--pool", "--limit", ":2%")
    assert page.inner_text("#headline") == (
        "Taken one by one, all 2 images are representative. "
        "Only pooled values were held against the limit."
    )
