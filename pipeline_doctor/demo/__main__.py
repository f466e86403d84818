"""`python -m pipeline_doctor.demo` serves the web app, configured by `PIPELINE_DOCTOR_*` environment variables."""

import os
import sys
import threading

from pydantic import ValidationError
from pydantic_settings import SettingsError

from pipeline_doctor.demo.launch import EXIT_ON_EOF_FLAG, SECRET_VARIABLES
from pipeline_doctor.demo.settings import ENV_PREFIX, UiSettings


def exit_on_stdin_eof() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    for name in SECRET_VARIABLES:
        os.environ.pop(name, None)
    if EXIT_ON_EOF_FLAG in sys.argv:
        threading.Thread(target=exit_on_stdin_eof, daemon=True).start()
    try:
        settings = UiSettings()
    except ValidationError as error:
        sys.exit("\n".join(f"{ENV_PREFIX}{str(item['loc'][0]).upper()}: {item['msg']}" for item in error.errors()))
    except SettingsError:
        sys.exit(f'{ENV_PREFIX}ALLOWED_HOSTS must be a JSON list, such as ["example.org"]')

    from pipeline_doctor.demo.hosting import serve_ui

    serve_ui(settings)


if __name__ == "__main__":
    main()
