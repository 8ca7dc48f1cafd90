import asyncio
import sys
from collections.abc import Iterator


def numbers() -> Iterator[int]:
    yield 1
    yield 2  # resumed-generator


async def background(wake: asyncio.Event) -> None:
    await wake.wait()
    print("woken")  # resumed-task


async def doomed() -> None:
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        print("cancelled")  # cancelled-task


async def main() -> int:
    wake, counter = asyncio.Event(), numbers()
    tasks = [asyncio.create_task(background(wake)), asyncio.create_task(doomed())]
    next(counter)
    await asyncio.sleep(0)
    wake.set()  # all-suspended
    tasks[1].cancel()
    await asyncio.gather(*tasks)
    return next(counter)


sys.exit(asyncio.run(main()))
