from raterboard.cli import main

raise SystemExit(main())
