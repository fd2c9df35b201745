// termbridge's side of iTerm2's scripting dictionary, run by osascript -l JavaScript.
// With no argument it answers JSON requests, a line each, until its input ends.
// With one, it answers that request. Both directions are ASCII, and nothing in a
// request is ever evaluated. Decisions belong in Go.

var NO_SUCH_OBJECT = -1728;
var NOTHING_CREATED = -1708;

function failure(number, message) {
  var e = new Error(message);
  e.errorNumber = number;
  return e;
}

function missing(value) {
  return value === null || value === undefined;
}

function asText(value) {
  return { text: missing(value) ? '' : String(value) };
}

function created(value) {
  if (missing(value)) throw failure(NOTHING_CREATED, 'nothing was created');
  return value;
}

// iTerm2 has no current window from when one closes until another gains focus.
function frontWindow(app) {
  var w = app.currentWindow();
  if (!missing(w)) return w;
  var ids = app.windows.id();
  return ids.length > 0 ? app.windows.byId(ids[0]) : null;
}

function focusedPane(app) {
  var w = frontWindow(app);
  return missing(w) ? null : w.currentSession();
}

function pane(app, at) {
  if (!at.floating) return app.windows.byId(at.window).tabs[at.tab].sessions.byId(at.id);
  var s = focusedPane(app);
  if (missing(s) || s.id() !== at.id) throw failure(NO_SUCH_OBJECT, 'the pane has lost focus');
  return s;
}

function newWindow(app, req) {
  var w = req.text ? app.createWindowWithDefaultProfile({ command: req.text }) : app.createWindowWithDefaultProfile();
  return asText(created(w).currentSession().id());
}

function perform(app, req) {
  // Any Apple Event would launch iTerm2; running() is not one.
  if (!app.running()) {
    if (req.op === 'launch') return asText(app.windows.id().length);
    return req.op === 'window' || req.op === 'tab' ? newWindow(app, req) : { stopped: true };
  }
  switch (req.op) {
    case 'launch':
      return asText(null);
    case 'version':
      return asText(app.version());
    case 'focus':
      var s = focusedPane(app);
      return asText(missing(s) ? null : s.id());
    case 'layout':
      return { windows: app.windows.id(), ids: app.windows.tabs.sessions.id() };
    case 'describe':
      // req.text is the ids of the panes whose windows and ttys are known.
      var listing = { ids: app.windows.tabs.sessions.id(), names: app.windows.tabs.sessions.name() };
      if (JSON.stringify(listing.ids) !== req.text) {
        listing.windows = app.windows.id();
        listing.ttys = app.windows.tabs.sessions.tty();
      }
      return listing;
    case 'tty':
      return asText(pane(app, req.pane).tty());
    case 'contents':
      return { text: asText(pane(app, req.pane).contents()).text.slice(-req.limit) };
    case 'variable':
      return asText(pane(app, req.pane).variable({ named: req.text }));
    case 'write':
      pane(app, req.pane).write({ text: req.text, newline: false });
      return {};
    case 'window':
      return newWindow(app, req);
    case 'tab':
      var w = frontWindow(app);
      if (missing(w)) return newWindow(app, req);
      var t = req.text ? w.createTabWithDefaultProfile({ command: req.text }) : w.createTabWithDefaultProfile();
      return asText(created(t).currentSession().id());
    case 'split':
      var p = pane(app, req.pane);
      var half = req.text ? p.splitVerticallyWithDefaultProfile({ command: req.text }) : p.splitVerticallyWithDefaultProfile();
      return asText(created(half).id());
    case 'select':
      // Each select works on one level only.
      pane(app, req.pane).select();
      app.windows.byId(req.pane.window).tabs[req.pane.tab].select();
      app.windows.byId(req.pane.window).select();
      return {};
    case 'close':
      pane(app, req.pane).close();
      return {};
  }
  throw new Error('unknown request ' + req.op);
}

// One Application object serves all requests. It is dropped whenever iTerm2 may have quit,
// lest it go on addressing the old process.
var iterm = null;

function application() {
  if (iterm === null) iterm = Application('com.googlecode.iterm2');
  return iterm;
}

function answer(line) {
  var req = JSON.parse(line);
  var reply;
  try {
    reply = req.op === 'ping' ? {} : perform(application(), req);
  } catch (e) {
    reply = { error: { number: Number(e.errorNumber) || 0, text: String(e.message || e) } };
  }
  if (reply.error || reply.stopped) iterm = null;
  reply.serial = req.serial;
  return JSON.stringify(reply).replace(/[\u007f-\uffff]/g, function (c) {
    return '\\u' + ('000' + c.charCodeAt(0).toString(16)).slice(-4);
  });
}

function serve() {
  ObjC.import('Foundation');
  var stdin = $.NSFileHandle.fileHandleWithStandardInput;
  var stdout = $.NSFileHandle.fileHandleWithStandardOutput;
  var unread = '';
  while (true) {
    var data = stdin.availableData;
    if (Number(data.length) === 0) return; // the length arrives as a string
    var lines = (unread + $.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding).js).split('\n');
    unread = lines.pop();
    for (var i = 0; i < lines.length; i++) {
      stdout.writeData($(answer(lines[i]) + '\n').dataUsingEncoding($.NSUTF8StringEncoding));
    }
  }
}

function run(argv) {
  if (argv && argv.length > 0) return answer(argv[0]);
  serve();
}
