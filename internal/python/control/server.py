"""Answers the evaluate requests whose context is "tandem", at once, in debugpy's reader thread."""

from __future__ import annotations

import json
from typing import Any

from _pydevd_bundle.pydevd_constants import get_global_debugger
from _pydevd_bundle.pydevd_net_command import NetCommand
from _pydevd_bundle.pydevd_process_net_command_json import PyDevJsonCommandProcessor


class Server:
    """Its parts' public methods are the calls. It takes itself out when the debugger disconnects."""

    def __init__(self, debugger: Any, sources: dict[str, str]) -> None:
        self._debugger, self._sources = debugger, sources
        self._parts: list[Any] = []
        self._replaced: list[tuple[object, str, object]] = []
        disconnect = debugger.on_disconnect

        def on_disconnect() -> None:
            self.close()
            disconnect()

        self._replace(debugger, "on_disconnect", on_disconnect)

    def add(self, parts: list[str]) -> None:
        """Each is a module with a class of the same name."""
        for name in parts:
            scope: dict[str, Any] = {"__name__": name}
            exec(compile(self._sources[name], f"<builtin tandem.{name}>", "exec"), scope)
            self._parts.append(scope[name.title()](self._debugger))
            self._parts[-1].install(self._replace)

    def _replace(self, owner: object, name: str, value: object) -> None:
        self._replaced.append((owner, name, getattr(owner, name)))
        setattr(owner, name, value)

    def close(self) -> None:
        self._debugger.tandem_control = None
        for part in self._parts:
            part.close()
        while self._replaced:
            setattr(*self._replaced.pop())

    def answer(self, call: str, arguments: dict[str, Any]) -> object:
        owner = next(each for each in (self, *self._parts) if hasattr(each, call))
        return getattr(owner, call)(**arguments)


def _take_over_requests() -> None:
    """Once for each process: the class outlives a fork's debugger, and other hooks may come on top of this one."""
    if hasattr(PyDevJsonCommandProcessor, "tandem_control"):
        return
    PyDevJsonCommandProcessor.tandem_control = True
    evaluate = PyDevJsonCommandProcessor.on_evaluate_request

    def on_evaluate_request(processor: Any, debugger: Any, request: Any) -> Any:
        if request.arguments.context != "tandem":
            return evaluate(processor, debugger, request)
        response = {"type": "response", "request_seq": request.seq, "command": "evaluate", "success": True}
        try:
            result = debugger.tandem_control.answer(**json.loads(request.arguments.expression))
            response["body"] = {"result": json.dumps(result), "variablesReference": 0}
        except Exception as error:
            response.update(success=False, message=str(error) or repr(error))
        return NetCommand(0, 0, response, is_json=True)

    PyDevJsonCommandProcessor.on_evaluate_request = on_evaluate_request


def install(sources: dict[str, str]) -> None:
    debugger = get_global_debugger()
    _take_over_requests()
    debugger.tandem_control = Server(debugger, sources)
