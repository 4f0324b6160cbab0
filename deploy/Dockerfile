# From the top of the repository: docker build -f deploy/Dockerfile -t memory-hub .
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY hub hub
COPY clients clients
COPY policies policies
COPY deploy deploy
RUN python -m venv /opt/hub && /opt/hub/bin/pip install --no-cache-dir ".[postgres]"

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home hub && install -d -o hub -g hub -m 700 /data /data/models
COPY --from=build /opt/hub /opt/hub
ENV PATH=/opt/hub/bin:$PATH HUB_HOME=/data HF_HOME=/data/models
USER 1000
VOLUME /data
EXPOSE 7392
HEALTHCHECK CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:7391/health', timeout=5)"]
ENTRYPOINT ["hub"]
CMD ["serve", "--lan"]
