from dimred.cli.main import main

raise SystemExit(main())
