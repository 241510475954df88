FROM python:3.14-slim
# `[cuda]` adds the CUDA 13 and cuDNN 9 libraries. The driver comes from the host.
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY services services
RUN pip install --no-cache-dir --constraint requirements.lock ".${EXTRAS}" \
    && useradd --uid 10001 --create-home adsum
USER 10001
WORKDIR /home/adsum
# The detector is fetched now, so that the container needs no network to start.
RUN adsum models fetch
ENV ADSUM_LOG_FORMAT=json
EXPOSE 50051
CMD ["adsum", "inference", "--host", "0.0.0.0"]
