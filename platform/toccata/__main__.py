from toccata.command import main

raise SystemExit(main())
