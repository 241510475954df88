from adsum.cli.main import main

main()
