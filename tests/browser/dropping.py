"""Drops a file on a page, as a user does from the desktop."""

_FILES = """([name, bytes]) => {
  const files = new DataTransfer();
  files.items.add(new File([new Uint8Array(bytes)], name));
  return files;
}"""


def drop_file(page, name, content):
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(_FILES, [name, list(content)])})
