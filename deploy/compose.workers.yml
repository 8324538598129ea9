# Lets workers on other machines in. docs/deployment.md gives the command.
# Docker publishes no port of a container whose only network is internal, so these two join another.
services:
  postgres:
    networks: [inside, private]
    ports: ["${PRIVATE_ADDRESS:?set it in .env}:5432:5432"]
  redis:
    networks: [inside, private]
    ports: ["${PRIVATE_ADDRESS:?set it in .env}:6379:6379"]

networks:
  private: {}

volumes:
  data:
    name: stepthree_shared_data
    driver_opts: { type: none, o: bind, device: "${SHARED_DATA:?set it in .env}" }
