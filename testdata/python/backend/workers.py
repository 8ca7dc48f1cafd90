"""Each line of input is a command."""

import subprocess
import sys
import threading
import time

ticks = 0


def tick() -> None:
    global ticks
    while True:
        ticks += 1  # tick
        time.sleep(0.002)


def serve(word: str) -> None:
    if word == "child":
        subprocess.run([sys.executable, "-c", "print('from child')"], check=True)
    print("served", word)  # serve


threading.Thread(target=tick, name="ticker", daemon=True).start()
print("ready")
for line in sys.stdin:
    serve(line.strip())  # read
