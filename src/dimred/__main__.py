from dimred.cli import main

raise SystemExit(main())
