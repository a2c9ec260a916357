"""Using a notebook's widgets with the mouse and the keyboard."""

from time import monotonic

# Time for a reply that the browser holds back, as it does while a slider moves.
PATIENCE_SECONDS = 3


def slide(handle):
    at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    handle.press("Home" if at_end else "End")


def choose(select):
    select.press("ArrowUp" if select.evaluate("node => node.selectedIndex") else "ArrowDown")


def type_into(box):
    if box.get_attribute("type") == "number":
        box.press("ArrowUp")
    else:
        box.press("End")
        box.press("1")
    box.press("Enter")


def click(control):
    control.click()


MOVES = {
    ".noUi-handle": slide,
    "select": choose,
    "input[type=text], input[type=number], textarea": type_into,
    "input[type=checkbox], input[type=radio], button": click,
}


def unresponsive(notebook, within=None):
    """Use every control, but for a file's upload. Return the text of the widgets that sat still."""
    within = within or notebook.page.locator(".jp-NotebookPanel:visible")
    widgets = within.locator(".ks-widget:not(:has(.widget-upload))").all()
    return [widget.inner_text() for widget in widgets if not _responds(notebook, widget)]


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


def _soon(notebook, happened):
    notebook.settle()
    deadline = monotonic() + PATIENCE_SECONDS
    while not happened() and monotonic() < deadline:
        notebook.settle()
    return happened()
