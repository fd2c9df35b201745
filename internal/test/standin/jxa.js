// The part of JavaScript for Automation that is known to work with iTerm2 on real Macs.
// Any other term throws. host is the Go side; the script under test never sees it.
(function (global, host) {
  function strict(what, members, element) {
    return new Proxy(members, {
      get: function (target, name) {
        if (Object.hasOwn(target, name)) return target[name];
        if (element && /^\d+$/.test(String(name))) return element(Number(name));
        throw new Error('stand-in: ' + what + ' has no term ' + String(name));
      },
      set: function (target, name) {
        throw new Error('stand-in: cannot set ' + String(name) + ' of ' + what);
      }
    });
  }

  // send is one Apple Event.
  function send(term, to, text) {
    var reply = JSON.parse(host.send(JSON.stringify(Object.assign({ term: term, text: text }, to))));
    if (reply.error) {
      var e = new Error(reply.message);
      e.errorNumber = reply.error;
      throw e;
    }
    return reply.value;
  }

  function getter(term, to, wrap) {
    return function () {
      if (arguments.length > 0) throw new Error('stand-in: ' + term + ' takes no argument');
      var value = send(term, to);
      return wrap && value !== null ? wrap(value) : value;
    };
  }

  function takes(term, given, names) {
    if (Object.keys(given).sort().join() !== names) throw new Error('stand-in: ' + term + ' takes ' + names);
  }

  // creator is a command that makes a pane, which may be given something to run in place of the shell.
  function creator(term, to, wrap) {
    return function (args) {
      if (args !== undefined) takes(term, args, 'command');
      var value = send(term, to, args && args.command);
      return value === null ? value : wrap(value);
    };
  }

  function session(to) {
    var members = {
      write: function (args) {
        takes('write', args, 'newline,text');
        send('write', to, args.text + (args.newline ? '\r' : ''));
      },
      variable: function (args) {
        takes('variable', args, 'named');
        return send('variable', to, args.named);
      },
      splitVerticallyWithDefaultProfile: creator('split', to, session)
    };
    ['id', 'tty', 'contents', 'select', 'close'].forEach(function (term) { members[term] = getter(term, to); });
    return strict('a session', members);
  }

  function tab(to) {
    return strict('a tab', {
      select: getter('tab.select', to),
      currentSession: getter('tab.currentSession', to, session),
      sessions: strict('sessions', {
        byId: function (id) { return session({ window: to.window, tab: to.tab, id: id }); }
      })
    });
  }

  function window(to) {
    return strict('a window', {
      select: getter('window.select', to),
      currentSession: getter('window.currentSession', to, session),
      createTabWithDefaultProfile: creator('createTab', to, tab),
      tabs: strict('tabs', {}, function (index) { return tab({ window: to.window, tab: index }); })
    });
  }

  global.Application = function (name) {
    if (name !== 'com.googlecode.iterm2') throw new Error("Application can't be found.");
    var every = strict('every session', { id: getter('every.id'), tty: getter('every.tty'), name: getter('every.name') });
    return strict('the application', {
      running: function () { return host.running(); },
      version: getter('version'),
      currentWindow: getter('currentWindow', {}, window),
      createWindowWithDefaultProfile: creator('createWindow', {}, window),
      windows: strict('windows', {
        id: getter('windows.id'),
        byId: function (id) { return window({ window: id }); },
        tabs: strict('every tab', { sessions: every })
      })
    });
  };

  var UTF8 = 4;

  function encoded(encoding, value) {
    if (encoding !== UTF8) throw new Error('stand-in: unknown encoding');
    return value;
  }

  function data(text) {
    return strict('NSData', { length: String(text.length), bytes: text });
  }

  var foundation = strict('Foundation', {
    NSUTF8StringEncoding: UTF8,
    NSFileHandle: strict('NSFileHandle', {
      fileHandleWithStandardInput: strict('stdin', { get availableData() { return data(host.read()); } }),
      fileHandleWithStandardOutput: strict('stdout', { writeData: function (d) { host.write(d.bytes); } })
    }),
    NSString: strict('NSString', {
      alloc: strict('NSString.alloc', {
        initWithDataEncoding: function (d, encoding) { return encoded(encoding, strict('NSString', { js: d.bytes })); }
      })
    })
  });

  global.ObjC = strict('ObjC', {
    import: function (name) {
      if (name !== 'Foundation' || !host.hasFoundation()) throw new Error('nothing found to import');
      global.$ = new Proxy(function (text) {
        return strict('NSString', { dataUsingEncoding: function (encoding) { return encoded(encoding, data(text)); } });
      }, { get: function (target, name) { return foundation[name]; } });
    }
  });
})
