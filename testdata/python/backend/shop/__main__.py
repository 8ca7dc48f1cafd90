import sys  # module-entry

print("module", __name__, sys.argv[1:])
