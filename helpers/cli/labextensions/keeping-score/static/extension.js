// What `keeping-score start` adds to JupyterLab. It is written in the form that JupyterLab loads,
// so there is nothing to build.
(() => {
  const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const { lesson, cell, start } = config.keepingScoreBookmark ?? {};

  async function returnToBookmark(app) {
    // Once for each start: a reload later on should not send the learner back.
    if (!cell || sessionStorage.getItem("keeping-score-start") === start) return;
    sessionStorage.setItem("keeping-score-start", start);
    await app.restored;
    const scrollIfOurs = async () => {
      const panel = app.shell.currentWidget;
      if (panel?.context?.path !== lesson) return;
      app.shell.currentChanged.disconnect(scrollIfOurs);
      await panel.revealed;
      panel.setFragment(`#cell-id=${cell}`);
    };
    app.shell.currentChanged.connect(scrollIfOurs);
    scrollIfOurs();
  }

  // `reset` and `check` can see only the disk, so it is kept a second behind the screen. JupyterLab's
  // own timer cannot be set so short: it lets saves overlap, which it then takes for someone else's
  // edit, and it asks about a true conflict again at every tick.
  const watched = new WeakMap();

  function watch(context) {
    const state = { saves: 0, failed: false };
    const save = context.save.bind(context);
    let previous = Promise.resolve();
    // Ctrl+S comes through here as well, and so waits for its turn.
    context.save = () => {
      state.saves += 1;
      const saving = previous.then(save);
      previous = saving.catch(() => (state.failed = true)).finally(() => (state.saves -= 1));
      return saving;
    };
    watched.set(context, state);
  }

  function saveChanges(app) {
    if (!app.commands.isToggled("docmanager:toggle-autosave")) return;
    for (const { context } of app.shell.widgets("main")) {
      if (!context?.isReady || !context.path.endsWith(".ipynb")) continue;
      if (!watched.has(context)) watch(context);
      const state = watched.get(context);
      // After a failure or a cancelled dialog, wait until the learner has saved or reloaded.
      state.failed &&= context.model.dirty;
      const isDue = context.model.dirty && context.contentsModel?.writable;
      if (isDue && !state.saves && !state.failed) context.save().catch(() => {});
    }
  }

  // A lesson's Markdown cannot carry styles, and a bare "Why?" is easy to miss.
  const FOLDS = `
    .jp-RenderedMarkdown details { border-left: 4px solid #56b4e9; padding: 6px 12px; margin-bottom: 1em }
    .jp-RenderedMarkdown summary { font-weight: bold; cursor: pointer }`;

  const plugin = {
    id: "keeping-score:plugin",
    autoStart: true,
    activate(app) {
      document.head.append(Object.assign(document.createElement("style"), { textContent: FOLDS }));
      setInterval(saveChanges, 1000, app);
      returnToBookmark(app);
    },
  };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["keeping-score"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
