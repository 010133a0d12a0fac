import pytest

from implicata import Classifier

STORY = (
    "The 👨‍👩‍👧 came early.\r\nMost of the plums\r\nwere lost. "
    "However, the apples survived, so we made cider.\r\n\r\n"
    'But <script>alert(1)</script> was on the label. It\'s </p> a "joke" &amp; no more.'
)


@pytest.fixture(scope="module")
def classifier(tiny):
    return Classifier(**tiny, progress=False)


@pytest.fixture(scope="module")
def annotation(classifier):
    return classifier.annotate({"<img src=x>": STORY})


@pytest.fixture
def show(open_page, tmp_path):
    def shown(html, **size):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        return open_page(tmp_path / "page.html", **size)

    return shown


def test_a_click_opens_the_arguments_the_vote_and_its_evidence(show, annotation):
    page = show(annotation.to_html())
    assert page.locator("main p").all_text_contents() == STORY.split("\r\n\r\n")
    assert page.inner_text("h1") == "<img src=x>"
    for mark, relation in zip(page.locator("main [role=button]").all(), annotation, strict=True):
        mark.click()
        assert page.inner_text("#sense") == relation.sense
        assert page.locator("#pair span").all_text_contents() == [relation.arg1.text, relation.arg2.text]
        assert page.locator("#votes b").all_text_contents() == [voter.connective for voter in relation.evidence]


def test_filters(show, annotation):
    page = show(annotation.to_html())
    shown = page.locator("main [role=button]")
    page.uncheck("[name=implicit]")
    page.uncheck("[name=Contingency]")
    assert shown.all_text_contents() == ["However", "But"]
    page.check("[name=implicit]")
    page.check("[name=Contingency]")
    page.fill("#least", "95")
    assert shown.count() == sum(round(each.probability, 3) >= 0.95 for each in annotation)
    assert page.inner_text("#count") == f"{shown.count()} of {len(annotation)} relations"


def test_keyboard_on_a_narrow_screen(show, annotation):
    page = show(annotation.to_html(), width=360, height=640)
    page.focus("aside")
    for key in ("Tab", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    assert "“however” states it" in page.inner_text("#finer")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("[aria-expanded=true]").bounding_box()["y"] < page.locator("aside").bounding_box()["y"]
    page.keyboard.press("Escape")
    assert page.is_hidden("#details")
    assert page.evaluate("document.activeElement.textContent") == "However"


def test_markdown_marks_are_hidden(show, classifier):
    page = show(classifier.annotate("# Hi\n\nWe **sat**. We [ate](http://a.b).", markup="markdown").to_html())
    assert page.locator("main p").all_inner_texts() == ["Hi", "We sat. We ate."]


def test_a_notebook_shows_a_working_page_of_bounded_size(show, classifier, annotation):
    frame = show(f"<meta charset=utf-8>{annotation._repr_html_()}").frame_locator("iframe")
    frame.get_by_text("However").click()
    assert frame.locator("#sense").inner_text() == "Comparison"
    long = classifier.annotate("We left because it rained.\n\n" * 600)._repr_html_()
    assert long.count("data-details=") == 500 and "first 500 of 600" in long
