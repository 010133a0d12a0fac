from implicata.cli import main

main(prog_name="implicata")
