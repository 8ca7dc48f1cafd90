"""Connects each Python process of a launch to Tandem, before any of its own code runs.

Python finds this file through PYTHONPATH. It must parse in any Python 3, since a command may start any.
"""

import os
import socket
import sys
import time

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_OLDEST = (3, 8)
_HANDSHAKE_SECONDS = 30
# debugpy reads these as it is imported. Its frame evaluator rewrites bytecode, and can crash the program.
_SETTINGS = {"PYDEVD_DISABLE_FILE_VALIDATION": "1", "PYDEVD_USE_FRAME_EVAL": "NO"}


def _obstacle() -> str:
    from importlib.util import find_spec

    if sys.version_info < _OLDEST:
        return "old"
    return "" if find_spec("debugpy") else "missing"


def _greet(obstacle: str) -> "tuple[socket.socket, dict[str, str]]":
    """Each side proves that it can read the launch's private folder."""
    import json

    with open(os.path.join(_FOLDER, "launch.json")) as file:
        launch = json.load(file)
    hello = {"token": launch["ask"], "obstacle": obstacle, "executable": sys.executable, "prefix": sys.prefix}
    link = socket.create_connection(("127.0.0.1", launch["port"]), _HANDSHAKE_SECONDS)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link.sendall(json.dumps(hello).encode())
    with link.makefile("rb", 0) as answers:
        welcome = json.loads(answers.readline(1 << 16).decode())
    if welcome["token"] != launch["answer"]:
        raise OSError("another program has taken the debugger's port")
    link.settimeout(None)
    return link, welcome


def _debug(link: "socket.socket") -> None:
    """Returns when the debugger says so, or has gone."""
    added = [name for name in _SETTINGS if name not in os.environ]
    os.environ.update({name: _SETTINGS[name] for name in added})
    import debugpy
    import debugpy.server  # puts debugpy's own pydevd on the path
    import pydevd

    for name in added:
        del os.environ[name]

    def wait(debugger: "pydevd.PyDB") -> None:  # pydevd's own would outwait a debugger that has gone
        while not debugger.ready_to_run and not debugger.pydb_disposed:
            debugger.process_internal_commands()
            time.sleep(0.005)

    pydevd.PyDB.wait_for_ready_to_run = wait
    # At the exit, pydevd's threads wait half a second for each other.
    pydevd.PyDB._PyDB__wait_for_threads_to_finish = lambda debugger, timeout: None
    pydevd.start_client = lambda host, port: link
    debugpy.configure(subProcess=False)  # children come through this file
    debugpy.connect(link.getpeername())


def _connect() -> "socket.socket | None":
    required = False
    try:
        link, welcome = _greet(_obstacle())
        required = bool(welcome.get("required"))
        if not welcome.get("refusal"):
            _debug(link)
            return link
        link.close()
        problem = welcome["refusal"]
    except Exception as error:
        problem = "{} could not start debugpy: {!r}".format(sys.executable, error)
    if required:
        sys.stderr.write(problem + "\n")
        sys.stderr.flush()
        os._exit(1)
    sys.stderr.write("tandem: process {} runs without the debugger: {}\n".format(os.getpid(), problem))
    return None


def _connect_fork() -> None:
    """A fork has its parent's socket and none of debugpy's threads."""
    global _link
    if _link is None:
        return
    import pydevd

    _link.close()
    parent = pydevd.get_global_debugger()
    if parent is None:
        _link = None
        return
    parent.pydb_disposed = True
    parent.on_disconnect()
    pydevd.settrace_forked(setup_tracing=False)
    monitoring = getattr(pydevd, "pydevd_sys_monitoring", None)
    if monitoring is not None:
        monitoring.reset_thread_local_info()
    _link = _connect()


def _run_hidden_sitecustomize() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


try:
    _run_hidden_sitecustomize()
finally:
    _link = _connect()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_connect_fork)
