from entendre.cli.main import main

main()
