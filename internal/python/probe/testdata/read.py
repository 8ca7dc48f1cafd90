"""Evaluates with the probe, without a debugger: read.py JOB, with JSON on standard input and output."""

import itertools
import json
import os
import signal
import sys
import threading
import time
import warnings

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
sys.dont_write_bytecode = True
warnings.simplefilter("ignore")

import subjects  # noqa: E402
from source import expressions, outbox, points, scope, secrecy, trees, watchdog  # noqa: E402


def frame_with(names):
    return eval("__import__('sys')._getframe()", dict(names))


def ring():
    while True:
        time.sleep(0.01)
        watchdog.check()


def show(cases):
    threading.Thread(target=ring, daemon=True).start()
    for case in cases:
        frame = frame_with(subjects.make())
        subjects.RAN.clear()
        result = expressions.Expression(case["text"]).result(scope.Scope(frame, scope.Reading(case["reading"])))
        yield {"result": result, "ran": sorted(set(subjects.RAN))}


ONE = """A;-A;not A;len(A);str(A);repr(A);f"{A}";f"{A!r:>9}";"%s" % (A,);"%d" % A;bool(A);int(A);float(A);abs(A);round(A);list(A)
set(A);dict(A);sorted(A);sum(A);max(A);any(A);list(reversed(A));list(enumerate(A));next(iter(A));[*A];{**A};{A: 1};A[0];A[-1];A[1:]
A["tea"];A["a"];A.a;A.x;A.name;A.value;A.real;A.year;A.args;A.total;A.__class__;A.__dict__;vars(A);type(A);hasattr(A, "a");A()
A.get("a");list(A.items());list(A.values());A.upper();A.count(1);A.isoformat();",".join(A);[x for x in A if x];[k for k, v in A]
isinstance(A, int);isinstance(n, A);xs[A];xs[:A];d.get(A);st.union(A);s.split(A);sorted(xs, key=A);max([A, A], key=lambda x: x)
sorted(xs, reverse=A);range(A);list(map(str, A));list(filter(None, A));math.floor(A);1 if A else 2;A or 1;s % A"""
TWO = "A == B;A < B;A in B;A + B;A * B;A - B;A | B;A[B];[A] == [B]"
PARTNERS = "n f s xs t st d view price day uid red low sly slies by_sly sly_int sly_str sly_list gen"


def compare(reading):
    """At Safe nothing may run or change, and an answer must be Python's. At Eval it must always be."""
    names = subjects.make()
    texts = [form.replace("A", a) for form in ONE.replace("\n", ";").split(";") for a in names]
    for form, a, b in itertools.product(TWO.split(";"), names, PARTNERS.split()):
        texts.append(form.replace("A", "\0").replace("B", b).replace("\0", a))
    limits, frame = trees.Limits(reading), frame_with(names)

    def shown(value):
        return without_ids(trees.tree(value, limits))

    before, faults, answered = [shown(value) for value in names.values()], [], 0
    for text in texts:
        subjects.RAN.clear()
        expression, at = expressions.Expression(text), scope.Scope(frame, scope.Reading(reading))
        try:
            ours = shown(expressions.attempt(at, expression.value))
        except scope.Failure as failure:
            ours = failure
        if subjects.RAN:
            faults.append(f"{text} ran {subjects.RAN[:3]}")
        refused = isinstance(ours, scope.Failure) and (
            "nothing may run" in ours.message or "large" in ours.message or "narrow it" in ours.message
        )
        if refused:
            continue
        try:
            theirs = shown(eval(text, dict(names)))
        except Exception as error:
            theirs = error
        answered += not isinstance(ours, Exception)
        if ours != theirs and not (isinstance(ours, Exception) and isinstance(theirs, Exception)):
            faults.append(f"{text} gave {ours!r:.150}, and in Python {theirs!r:.150}")
    faults += [f"{name} changed" for name, was in zip(names, before) if shown(names[name]) != was]
    return {"faults": faults, "answered": answered}


def without_ids(node):
    return {key: [without_ids(member) for member in value] if key == "e" else value for key, value in node.items() if key != "i"}


def race(reading):
    """Reads collections that another thread keeps changing, and counts the trees that could never have been true."""
    table, members, queue = {}, set(), subjects.collections.deque()

    def churn():
        for i in itertools.count():
            table[i] = -i
            members.add(i)
            queue.append(i)
            if i % 50 == 49:
                table.clear(), members.clear(), queue.clear()

    sys.setswitchinterval(1e-5)
    threading.Thread(target=churn, daemon=True).start()
    wrong = 0
    for _ in range(1000):
        shown = trees.tree([table, members, queue], trees.Limits(reading))["e"]
        pairs = [int(node["v"]) for node in shown[0].get("e", [])]
        wrong += any(key != -value for key, value in zip(pairs[::2], pairs[1::2]))
    return wrong


def overflow(reading):
    """Passes a point 40 times with a megabyte each while nothing is sent, and another 40 times at 5 a second."""
    sent = []
    box = outbox.Outbox(sent.append)
    around = points.Surroundings(box, lambda: (1, "main"), None)
    spec = dict(condition="", stack=0, maxHits=0, stops=False, waits=False, endLine=0)
    large = points.Point(around, dict(spec, id="large", captures=["text"], maxRate=0), scope.Reading(reading))
    rated = points.Point(around, dict(spec, id="rated", captures=[], maxRate=5), scope.Reading(reading))
    points.monotonic = lambda: 1.0
    for point in [rated] * 40 + [large] * 40:
        point.passed(frame_with({"text": "x" * 10**6}))
    box.flush()
    return [entry for batch in sent for entry in json.loads(batch)]


def signalled(reading):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
    frame = frame_with({"signal": signal})
    try:
        expressions.Expression("signal.raise_signal(signal.SIGTERM)").result(scope.Scope(frame, scope.Reading(reading)))
    except SystemExit as exit:
        return exit.code
    return 0


def secret(names):
    return [secrecy.names_secret(name) for name in names]


answer = globals()[sys.argv[1]](json.load(sys.stdin))
json.dump(list(answer) if sys.argv[1] == "show" else answer, sys.stdout)
