# The default environment. trialbox supplies the arguments and adds apt.sh, host/ and python/ to the context.
ARG DEBIAN
FROM ${DEBIAN}
ENV PATH=/opt/python/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin SHELL=/bin/bash
ARG DEBIAN_MIRROR
ARG SECURITY_MIRROR
COPY apt.sh /tmp/build/
COPY host /tmp/build/host
RUN sh /tmp/build/apt.sh bash ca-certificates git procps python3 ripgrep \
 && echo agent:x:1000:1000::/home/agent:/bin/bash >>/etc/passwd && echo agent:x:1000: >>/etc/group
ARG PYTEST
COPY make_python.py /tmp/build/
COPY python /tmp/build/python
RUN /usr/bin/python3 -I /tmp/build/make_python.py /tmp/build/python /opt/python /opt/python && rm -r /tmp/build
