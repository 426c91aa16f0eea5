"""The program behind `make generate`: load the spec files, check them, render the templates."""
