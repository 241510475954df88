FROM caddy:2
RUN chown -R 10001 /data /config
COPY Caddyfile /etc/caddy/Caddyfile
USER 10001
EXPOSE 8443
