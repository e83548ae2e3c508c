"""From assembly to a running program: assembling, linking, and finding a way to execute."""
