"""Cases, tables and pages that leave the program."""
