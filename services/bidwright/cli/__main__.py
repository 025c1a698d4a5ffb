from bidwright.cli.main import main

main()
