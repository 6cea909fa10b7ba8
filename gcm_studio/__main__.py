"""`python -m gcm_studio` is the `gcm-studio` command."""

from gcm_studio.cli.main import main

if __name__ == "__main__":
    main()
