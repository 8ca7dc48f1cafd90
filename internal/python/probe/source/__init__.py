"""The probe: what Tandem runs inside a debugged program. It needs CPython 3.8 and the standard library."""
