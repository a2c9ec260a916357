"""Using a notebook's widgets with the mouse and the keyboard."""

from time import monotonic

# Time for a reply that the browser holds back, as it does while a slider moves.
PATIENCE_SECONDS = 3


def slide(handle):
    at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    handle.press("Home" if at_end else "End")


def choose(select):
    select.select_option(index=select.evaluate("node => (node.selectedIndex + 1) % node.length"))


def type_into(box):
    if box.get_attribute("type") == "number":
        box.press("ArrowUp")
    else:
        box.fill(box.input_value() + "1")
    box.press("Enter")


def click(control):
    control.click()


MOVES = {
    ".noUi-handle": slide,
    "select": choose,
    "input[type=text], input[type=number], textarea": type_into,
    "input[type=checkbox], input[type=radio], button": click,
}


def unresponsive(notebook):
    """Use every control and answer every question. Return the text of those that sat still."""
    page = notebook.page
    widgets = page.locator(".jp-NotebookPanel:visible .ks-widget:not(.ks-predict)").all()
    questions = page.locator(".jp-NotebookPanel:visible .ks-predict").all()
    still = [widget for widget in widgets if not _responds(notebook, widget)]
    still += [question for question in questions if not _reveals(notebook, question)]
    return [widget.inner_text() for widget in still]


def _responds(notebook, widget):
    """One control may rightly change nothing alone, like a name box beside an Add button."""

    def view():
        return widget.locator(".ks-view").evaluate_all("nodes => nodes.map(n => n.innerHTML)")

    first, responded = view(), False
    for selector, move in MOVES.items():
        for control in widget.locator(selector).all():
            if control.is_visible() and control.is_enabled():
                move(control)
                notebook.settle()
                responded = responded or view() != first
    return responded or _soon(notebook, lambda: view() != first)


def _reveals(notebook, question):
    before = question.inner_text()
    question.locator("button, input[type=radio]").first.click()
    return _soon(notebook, lambda: question.inner_text() != before)


def _soon(notebook, happened):
    notebook.settle()
    deadline = monotonic() + PATIENCE_SECONDS
    while not happened() and monotonic() < deadline:
        notebook.settle()
    return happened()
