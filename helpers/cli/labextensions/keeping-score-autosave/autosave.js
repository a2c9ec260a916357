// Keeps the disk a second behind the screen, because `reset` and `check` can see only the disk.
//
// JupyterLab's own timer cannot be set so short. It lets saves overlap, which it then reports as a
// conflict, and it asks about a true conflict again at every tick.
(() => {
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

  function tick(app) {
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

  const plugin = {
    id: "keeping-score-autosave:plugin",
    autoStart: true,
    activate: (app) => void setInterval(tick, 1000, app),
  };
  // The shape in which JupyterLab loads a prebuilt extension. This one imports nothing to bundle.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["keeping-score-autosave"] = { init() {}, get: async () => () => plugin };
})();
