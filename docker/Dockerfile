# From the repository's root: docker build -f docker/Dockerfile -t pipeline-doctor .
FROM python:3.14-slim-trixie AS build
WORKDIR /source
COPY pyproject.toml constraints.txt openenv.yaml README.md LICENSE ./
COPY pipeline_doctor pipeline_doctor
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir --constraint constraints.txt . supervisor

FROM python:3.14-slim-trixie
# The base image has no bytecode for the standard library, and a read-only container could never cache any.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && python -m compileall -q -x '/tests?/' /usr/local/lib/python3.14 \
    && useradd --uid 65532 --user-group --no-log-init --home-dir /data doctor \
    && install -d -o 65532 -g 65532 /data
COPY --from=build /opt/venv /opt/venv
COPY docker/start.py docker/health.py docker/supervisord.conf /opt/container/

ENV PATH=/opt/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    TMPDIR=/data \
    PIPELINE_DOCTOR_HOST=0.0.0.0 \
    PIPELINE_DOCTOR_PORT=7860 \
    PIPELINE_DOCTOR_UI_PORT=8501 \
    PIPELINE_DOCTOR_DB=/data/sessions.sqlite
USER 65532:65532
EXPOSE 7860 8501
HEALTHCHECK --interval=30s --timeout=15s --start-period=60s CMD ["python", "/opt/container/health.py"]
CMD ["python", "/opt/container/start.py"]
