# A served hive, with its search model inside. Build it from the top of the repository:
#   docker build -f deploy/Dockerfile -t bhived .
ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS python
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/bhived/bin:$PATH HF_HOME=/opt/bhived/models HF_HUB_DISABLE_TELEMETRY=1

FROM python AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && python3 -m venv /opt/bhived
COPY deploy/requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source \
    && python -c "from bhived_server.search.stored_vectors import Model; assert Model(enabled=True).load()" \
    && chmod -R a+rX /opt/bhived

FROM python
COPY --from=build /opt/bhived /opt/bhived
COPY deploy/backup.sh deploy/healthy.py /opt/bhived/
RUN useradd --uid 10001 --home-dir /var/lib/bhived bhived && install -d -o bhived -m 700 /var/lib/bhived /backups
USER 10001
WORKDIR /var/lib/bhived
ENV HOME=/var/lib/bhived \
    HF_HUB_OFFLINE=1 \
    BHIVED_API_URL=sqlite:////var/lib/bhived/hive.db \
    BHIVED_SERVE_HOST=0.0.0.0
VOLUME /var/lib/bhived
EXPOSE 8710
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m CMD ["python", "/opt/bhived/healthy.py"]
CMD ["bhived", "serve"]
