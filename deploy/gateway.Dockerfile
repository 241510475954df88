FROM python:3.14-slim
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY services services
RUN pip install --no-cache-dir --constraint requirements.lock . \
    && useradd --uid 10001 --create-home adsum \
    && install -d -o adsum -m 700 /data /backups
USER 10001
WORKDIR /home/adsum
ENV ADSUM_DATA_DIR=/data ADSUM_LOG_FORMAT=json
EXPOSE 8000 9100
CMD ["adsum", "gateway", "--host", "0.0.0.0"]
