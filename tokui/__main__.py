from tokui.cli.main import main

main()
