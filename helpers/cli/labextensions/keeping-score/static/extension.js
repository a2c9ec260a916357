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

  // The course saves every second. Two saves at once would take each other for someone else's
  // edit, and ask the learner whether to overwrite it.
  const queued = new WeakSet();
  function saveOneAtATime(context) {
    if (!context?.save || queued.has(context)) return;
    queued.add(context);
    const save = context.save.bind(context);
    let running = Promise.resolve();
    let waiting = null;
    context.save = () => {
      const begin = () => {
        waiting = null;
        return (running = save());
      };
      return (waiting ??= running.then(begin, begin));
    };
  }

  const plugin = {
    id: "keeping-score:plugin",
    autoStart: true,
    activate(app) {
      app.shell.currentChanged.connect((shell) => saveOneAtATime(shell.currentWidget?.context));
      returnToBookmark(app);
    },
  };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["keeping-score"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
