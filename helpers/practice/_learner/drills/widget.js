// The drill's answer box. It sends one message for each screen, and then waits for the next screen.

// A second press this soon is a bounce, and must not skip the explanation that the first brought.
const BOUNCE_MS = 500;
const KEYS = "Enter answers, ? shows the answer, and Esc goes back to the notebook.";
const WAITING = "Sent. It is marked as soon as the kernel is free.";

function render({ model, el }) {
  el.innerHTML = `<div class="ks-drill"><div class="ks-screen" aria-live="polite"></div>
    <form><input aria-label="Answer" autocomplete="off" autocapitalize="off" spellcheck="false"
      maxlength="200"><span class="ks-buttons"></span></form><small></small></div>`;
  const [view, form, box, buttons, footer] = [".ks-screen", "form", "input", ".ks-buttons", "small"]
    .map((selector) => el.querySelector(selector));
  let sent = null;
  let lastPress = -Infinity;
  let slow;

  function send(typed, event) {
    const { number, asking } = model.get("screen");
    const bounced = event.repeat || event.timeStamp - lastPress < BOUNCE_MS;
    if (sent !== null || (asking ? !typed.trim() : bounced)) return;
    lastPress = event.timeStamp;
    sent = typed;
    box.value = "";
    model.send({ number, typed });
    slow = setTimeout(() => (footer.textContent = WAITING), 400);
  }

  function button([label, text]) {
    const made = Object.assign(document.createElement("button"), { type: "button" });
    made.textContent = label;
    made.onclick = (event) => {
      // The second half of a double click would land on the next screen's button.
      if (event.detail < 2) send(text ?? box.value, event);
      box.focus();
    };
    return made;
  }

  function draw() {
    const screen = model.get("screen");
    clearTimeout(slow);
    view.innerHTML = screen.html;
    buttons.replaceChildren(...screen.buttons.map(button));
    box.placeholder = screen.asking ? "Type, then press Enter" : "Press Enter to go on";
    if (!screen.buttons.length) box.placeholder = "Done";
    footer.textContent = KEYS;
    if (screen.unread && sent && !box.value) {
      box.value = sent;
      box.select();
    }
    sent = null;
    if (document.activeElement === box) footer.scrollIntoView({ block: "nearest" });
  }

  form.onsubmit = (event) => event.preventDefault();
  form.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // JupyterLab would take these as shortcuts, and Shift+Enter would start the drill again.
    event.stopPropagation();
    if (event.key === "Escape") el.closest(".jp-Cell")?.focus();
    if (event.key === "Enter" && event.target === box && !event.isComposing) {
      event.preventDefault();
      send(box.value, event);
    }
  };

  // Take the keyboard if the drill opens in sight, unless the learner is in the middle of typing elsewhere.
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    const active = document.activeElement;
    const isTyping = active.isContentEditable ? active.textContent : active.matches("input, textarea");
    if (!isTyping && model.get("screen").number === 1) box.focus();
  });
  watcher.observe(el);
  setTimeout(() => watcher.disconnect(), 3000);

  draw();
  model.on("change:screen", draw);
  return () => {
    watcher.disconnect();
    model.off("change:screen", draw);
  };
}

export default { render };
