services:
  sayso:
    build: .
    env_file: .env
    restart: unless-stopped
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    pids_limit: 512
    stop_grace_period: 15s
    tmpfs:
      - /tmp:exec,size=512m # commands get their temporary folders here
    volumes:
      - data:/data

volumes:
  data:
