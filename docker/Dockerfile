FROM python:3.12-slim AS build
WORKDIR /source
RUN python -m venv /opt/toccata
COPY . .
RUN /opt/toccata/bin/pip install --no-cache-dir --constraint requirements.lock ".[s3]"

FROM python:3.12-slim
RUN useradd --system --uid 10001 --home-dir /data toccata && install -d -o toccata -m 700 /data
COPY --from=build /opt/toccata /opt/toccata
ENV PATH=/opt/toccata/bin:$PATH TOCCATA_HOME=/data PYTHONUNBUFFERED=1
USER toccata
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["toccata", "serve", "--host", "0.0.0.0"]
