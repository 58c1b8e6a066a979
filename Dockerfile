FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/toolwire \
    uv sync --frozen --no-dev --no-editable --compile-bytecode --extra postgres --extra redis

FROM python:3.13-slim
RUN useradd --system --uid 1000 toolwire && install -d -o toolwire -m 700 /data
COPY --from=build /opt/toolwire /opt/toolwire
# Listening beyond loopback turns on team mode.
ENV PATH=/opt/toolwire/bin:$PATH TOOLWIRE_DATA_DIR=/data TOOLWIRE_HOST=0.0.0.0
USER toolwire
VOLUME /data
EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/healthz', timeout=5)"]
ENTRYPOINT ["toolwire"]
CMD ["serve"]
