FROM python:3.11-slim AS build
RUN python -m venv /opt/stepthree
WORKDIR /source
COPY . .
# One image serves both CPUs and NVIDIA GPUs, since torch brings its CUDA libraries with it.
RUN /opt/stepthree/bin/pip install --no-cache-dir --constraint requirements.lock '.[census]'

FROM python:3.11-slim
# The fonts let a report print names in any script. LightGBM needs libgomp.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-cjk fonts-noto-core libgomp1 \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home stepthree \
    && install --directory --owner stepthree --group stepthree --mode 700 /data /backups
COPY --from=build /opt/stepthree /opt/stepthree
ENV PATH=/opt/stepthree/bin:$PATH STEPTHREE_DATA=/data PYTHONUNBUFFERED=1
USER stepthree
WORKDIR /home/stepthree
ENTRYPOINT ["stepthree"]
CMD ["--help"]
