// Makes the files that a game writes outlast the page, by keeping copies in localStorage.
function keepFiles() {
  if (!ENVIRONMENT_IS_WEB) return;
  const prefix = `motes:${location.pathname.replace(/index\.html$/, "")}:`;
  const attempt = (what, action) => {
    try {
      action();
    } catch (error) {
      err(`The browser can't ${what}: ${error.message}`);
    }
  };

  attempt("give saved files back", () => {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix))) {
      const path = key.slice(prefix.length);
      FS.mkdirTree(PATH.dirname(path));
      FS.writeFile(path, Uint8Array.from(localStorage[key], (letter) => letter.charCodeAt(0)));
    }
  });

  const { close, unlink } = FS;
  FS.close = (stream) => {
    close(stream);
    if (!stream.isWrite || !FS.isFile(stream.node.mode)) return;
    const letters = Array.from(FS.readFile(stream.path), (byte) => String.fromCharCode(byte));
    attempt(`keep ${stream.path}`, () => localStorage.setItem(prefix + stream.path, letters.join("")));
  };
  FS.unlink = (path) => {
    unlink(path);
    attempt(`delete ${path}`, () => localStorage.removeItem(prefix + PATH_FS.resolve(path)));
  };
}
