"""Runs a command in a pseudo-terminal: terminal.py STEPS COMMAND...

STEPS is JSON, a list of [keys to type, text to wait for]. Prints the screen, and exits as the command does.
"""

import json
import os
import pty
import select
import signal
import sys
import termios

PATIENCE_SECONDS = 60


def main() -> int:
    process, terminal = pty.fork()
    if process == 0:
        termios.tcsetwinsize(0, (50, 200))
        os.execve(sys.argv[2], sys.argv[2:], {**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
    unread = b""
    for keys, awaited in json.loads(sys.argv[1]):
        os.write(terminal, keys.encode())
        while awaited.encode() not in unread:
            more = read(terminal)
            if not more:
                os.kill(process, signal.SIGKILL)
                print(f"\nafter {keys!r}, {awaited!r} never came")
                return 99
            unread += more
        unread = unread[unread.index(awaited.encode()) + len(awaited.encode()) :]
    while read(terminal):
        pass
    os.close(terminal)
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def read(terminal: int) -> bytes:
    """Gives nothing once the command has ended or has fallen silent."""
    try:
        text = os.read(terminal, 65536) if select.select([terminal], [], [], PATIENCE_SECONDS)[0] else b""
    except OSError:
        return b""
    sys.stdout.buffer.write(text)
    return text


sys.exit(main())
