import multiprocessing
import subprocess
import sys


def work(how: str) -> None:
    print("worked", how)  # work


if __name__ == "__main__":
    if sys.argv[1:]:
        work(sys.argv[1])
    else:
        subprocess.run([sys.executable, __file__, "exec"], check=True)
        subprocess.run([sys.executable, "-I", __file__, "isolated"], check=True)
        fork = multiprocessing.get_context("fork").Process(target=work, args=("fork",))
        fork.start()
        fork.join()
        with multiprocessing.get_context("fork").Pool(1) as pool:  # its end kills the worker
            pool.map(work, ["pool"])
        work("parent")
