from trialbox.cli.main import main

main()
