// On a web page, recorded results show at once, and Pyodide computes any others.

// One worker serves all the widgets of a page. It gets one job at a time, and each
// widget keeps only its latest job waiting.
function startPython(config, source) {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url, { type: "module" });
  const python = {
    ready: false,
    loading: ["Downloading Python…"],
    jobs: new Map(),
    apps: new Set(),
  };
  let running = null;

  function next() {
    if (!python.ready || running || !python.jobs.size) return;
    const [app, job] = python.jobs.entries().next().value;
    python.jobs.delete(app);
    running = app;
    worker.postMessage(job);
  }
  function stop(reason) {
    worker.terminate();
    config.python = null;
    for (const app of python.apps) {
      app.fail(`Python could not run (${reason}). Check the connection, then try again.`);
    }
  }
  worker.onerror = (event) => stop(event.message ?? "the worker did not start");
  worker.onmessage = ({ data }) => {
    if (data.failure) return stop(data.failure);
    if (data.result) {
      const app = running;
      running = null;
      app.receive(JSON.parse(data.result));
    } else {
      python.ready = !data.loading;
      python.loading = data.loading;
      for (const app of python.apps) app.showWaiting();
    }
    next();
  };
  worker.postMessage({ config: { ...config, python: null } });
  python.run = (app, job) => {
    python.jobs.set(app, job);
    next();
  };
  return python;
}

// A link holds the settings that differ from the recorded ones.
function linkTo(settings, first) {
  const url = new URL(location.pathname + "#drn-playground", location.href);
  for (const [name, value] of Object.entries(settings)) {
    if (!sameSettings(first, { ...first, [name]: value })) url.searchParams.set(name, value);
  }
  return url.href;
}

function settingsInLink(controls) {
  const query = new URLSearchParams(location.search);
  const read = ({ name, kind }) => {
    const text = query.get(name);
    if (kind === "text" || kind === "rules") return text;
    return text === "null" ? null : text && Number.isFinite(+text) ? +text : text;
  };
  return Object.fromEntries(
    controls.filter((c) => query.has(c.name)).map((c) => [c.name, read(c)]),
  );
}

function recordedOnly(description, config) {
  if (description.recordedNote) return description.recordedNote;
  if (!config) return "A recorded result. Run this cell in a notebook to change the settings.";
  return (
    "A recorded result, as the page was opened from a file. To change the settings, " +
    "serve the book (make serve, or python book/serve.py)."
  );
}

function embed(element, { description, recorded, worker }) {
  const config = window.drnlibPython;
  if (description.recordedNote || !config || !location.protocol.startsWith("http")) {
    mount(element, description, recorded, { idle: () => recordedOnly(description, config) });
    return;
  }
  const size = `${Math.round((config.bytes ?? 19e6) / 1e6)} MB`;
  function python() {
    config.python ??= startPython(config, worker);
    config.python.apps.add(app);
    app.showWaiting();
    return config.python;
  }
  const start = button("Start Python", python);
  const backend = {
    idle: () =>
      config.python?.ready
        ? "Live: every change runs drnlib in your browser."
        : `A recorded result. Your first change starts Python in your browser (${size}, once).`,
    waiting(busy) {
      start.hidden = Boolean(config.python);
      return config.python?.loading ?? (busy ? ["Working…"] : []);
    },
    request: (settings) =>
      python().run(app, { name: description.name, settings: JSON.stringify(settings) }),
    link: (settings) => linkTo(settings, recorded[0].settings),
  };
  const app = mount(element, description, recorded, backend);
  app.showWaiting = () => app.progress(...backend.waiting(app.isBusy()));
  app.statusLine.append(start);
  if (description.name === "playground") {
    element.id = "drn-playground";
    const changes = settingsInLink(description.controls);
    if (Object.keys(changes).length) app.change(changes);
    if (location.hash === "#drn-playground") element.scrollIntoView();
  }
}
