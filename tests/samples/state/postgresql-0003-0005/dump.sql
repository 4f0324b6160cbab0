SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
CREATE FUNCTION public.follow_document() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO '$user', 'public'
    AS $$
        BEGIN
            IF TG_OP != 'INSERT' THEN DELETE FROM keywords WHERE key = old.key; END IF;
            IF TG_OP != 'DELETE' THEN
                INSERT INTO keywords SELECT new.key, ARRAY(SELECT DISTINCT string_to_table(new.terms, ' '));
            END IF;
            RETURN NULL;
        END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.activity (
    seq bigint NOT NULL,
    at double precision NOT NULL,
    agent character varying NOT NULL COLLATE pg_catalog."C",
    channel character varying NOT NULL COLLATE pg_catalog."C",
    action character varying NOT NULL COLLATE pg_catalog."C",
    operation character varying NOT NULL COLLATE pg_catalog."C",
    ids character varying NOT NULL COLLATE pg_catalog."C",
    reason character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.activity_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.activity_seq_seq OWNED BY public.activity.seq;
CREATE TABLE public.agents (
    name character varying NOT NULL COLLATE pg_catalog."C",
    auth character varying NOT NULL COLLATE pg_catalog."C",
    channel character varying NOT NULL COLLATE pg_catalog."C",
    seen_at double precision NOT NULL
);
CREATE TABLE public.backlog (
    seq bigint NOT NULL,
    queue character varying NOT NULL COLLATE pg_catalog."C",
    key character varying NOT NULL COLLATE pg_catalog."C",
    stamp character varying NOT NULL COLLATE pg_catalog."C",
    caller character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.backlog ALTER COLUMN caller SET STATISTICS 0;
CREATE SEQUENCE public.backlog_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.backlog_seq_seq OWNED BY public.backlog.seq;
CREATE TABLE public.captured_sessions (
    key character varying NOT NULL COLLATE pg_catalog."C",
    since double precision NOT NULL
);
CREATE TABLE public.documents (
    key bigint NOT NULL,
    terms character varying NOT NULL COLLATE pg_catalog."C",
    opening character varying NOT NULL COLLATE pg_catalog."C",
    memory character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.documents ALTER COLUMN terms SET STATISTICS 0;
ALTER TABLE ONLY public.documents ALTER COLUMN opening SET STATISTICS 0;
ALTER TABLE ONLY public.documents ALTER COLUMN memory SET STATISTICS 0;
CREATE TABLE public.entries (
    seq bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    subject character varying NOT NULL COLLATE pg_catalog."C",
    slot character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    batch character varying COLLATE pg_catalog."C",
    envelope character varying NOT NULL COLLATE pg_catalog."C",
    body character varying COLLATE pg_catalog."C",
    held boolean NOT NULL
);
ALTER TABLE ONLY public.entries ALTER COLUMN envelope SET STATISTICS 0;
ALTER TABLE ONLY public.entries ALTER COLUMN body SET STATISTICS 0;
CREATE SEQUENCE public.entries_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.entries_seq_seq OWNED BY public.entries.seq;
CREATE TABLE public.events (
    seq bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    mark character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    agent character varying NOT NULL COLLATE pg_catalog."C",
    auth character varying NOT NULL COLLATE pg_catalog."C",
    session character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C",
    kind character varying NOT NULL COLLATE pg_catalog."C",
    failed boolean,
    files character varying NOT NULL COLLATE pg_catalog."C",
    branch character varying NOT NULL COLLATE pg_catalog."C",
    commit character varying NOT NULL COLLATE pg_catalog."C",
    text character varying NOT NULL COLLATE pg_catalog."C",
    command character varying NOT NULL COLLATE pg_catalog."C",
    output character varying NOT NULL COLLATE pg_catalog."C",
    copied boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY public.events ALTER COLUMN mark SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN files SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN branch SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN command SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN output SET STATISTICS 0;
CREATE SEQUENCE public.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_seq_seq OWNED BY public.events.seq;
CREATE TABLE public.facets (
    key bigint NOT NULL,
    kind character varying NOT NULL COLLATE pg_catalog."C",
    value character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.facets ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE public.flags (
    name character varying NOT NULL COLLATE pg_catalog."C",
    value character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.folders (
    path character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.folders REPLICA IDENTITY FULL;
CREATE TABLE public.grants (
    agent character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C",
    domain character varying NOT NULL COLLATE pg_catalog."C",
    level character varying NOT NULL COLLATE pg_catalog."C",
    via character varying DEFAULT ''::character varying NOT NULL
);
ALTER TABLE ONLY public.grants REPLICA IDENTITY FULL;
CREATE TABLE public.holdings (
    entry bigint NOT NULL,
    file bigint NOT NULL,
    has_text boolean NOT NULL
);
CREATE TABLE public.injections (
    agent character varying NOT NULL COLLATE pg_catalog."C",
    session character varying NOT NULL COLLATE pg_catalog."C",
    item character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    trigger character varying DEFAULT ''::character varying NOT NULL
);
ALTER TABLE ONLY public.injections REPLICA IDENTITY FULL;
CREATE TABLE public.keywords (
    key bigint NOT NULL,
    terms text[] NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.keywords ALTER COLUMN terms SET STATISTICS 0;
CREATE TABLE public.links (
    key bigint NOT NULL,
    target character varying NOT NULL COLLATE pg_catalog."C",
    relation character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.local_values (
    name character varying NOT NULL COLLATE pg_catalog."C",
    value character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.local_values ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE public.local_version (
    version_num character varying(32) NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.memories (
    key bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    type character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C",
    domain character varying NOT NULL COLLATE pg_catalog."C",
    entity character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    creator character varying NOT NULL COLLATE pg_catalog."C",
    private boolean NOT NULL,
    held boolean NOT NULL,
    forgotten boolean NOT NULL,
    conflicted boolean NOT NULL,
    permanence character varying NOT NULL COLLATE pg_catalog."C",
    confidence double precision NOT NULL,
    decay double precision NOT NULL,
    touched_at bigint NOT NULL,
    usefulness bigint NOT NULL,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    valid_from double precision NOT NULL,
    valid_to double precision,
    expires_at double precision,
    session character varying NOT NULL COLLATE pg_catalog."C",
    length bigint NOT NULL,
    digest character varying NOT NULL COLLATE pg_catalog."C",
    identity character varying NOT NULL COLLATE pg_catalog."C",
    model character varying NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL
);
ALTER TABLE ONLY public.memories ALTER COLUMN entity SET STATISTICS 0;
ALTER TABLE ONLY public.memories ALTER COLUMN session SET STATISTICS 0;
ALTER TABLE ONLY public.memories ALTER COLUMN digest SET STATISTICS 0;
ALTER TABLE ONLY public.memories ALTER COLUMN identity SET STATISTICS 0;
CREATE SEQUENCE public.memories_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.memories_key_seq OWNED BY public.memories.key;
CREATE TABLE public.passages (
    id bigint NOT NULL,
    key bigint NOT NULL,
    vector public.vector NOT NULL,
    tokens bytea NOT NULL
);
ALTER TABLE ONLY public.passages ALTER COLUMN vector SET STATISTICS 0;
ALTER TABLE ONLY public.passages ALTER COLUMN tokens SET STATISTICS 0;
CREATE SEQUENCE public.passages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.passages_id_seq OWNED BY public.passages.id;
CREATE TABLE public.past (
    seq bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    shelf bigint NOT NULL,
    turn bigint NOT NULL,
    part bigint NOT NULL,
    at double precision NOT NULL,
    captured boolean NOT NULL,
    session character varying NOT NULL COLLATE pg_catalog."C",
    event character varying NOT NULL COLLATE pg_catalog."C",
    kind character varying NOT NULL COLLATE pg_catalog."C",
    files character varying NOT NULL COLLATE pg_catalog."C",
    text character varying NOT NULL COLLATE pg_catalog."C",
    terms character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.past ALTER COLUMN session SET STATISTICS 0;
ALTER TABLE ONLY public.past ALTER COLUMN event SET STATISTICS 0;
ALTER TABLE ONLY public.past ALTER COLUMN files SET STATISTICS 0;
ALTER TABLE ONLY public.past ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY public.past ALTER COLUMN terms SET STATISTICS 0;
CREATE TABLE public.past_marks (
    name character varying NOT NULL COLLATE pg_catalog."C",
    value character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.past_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.past_seq_seq OWNED BY public.past.seq;
CREATE TABLE public.past_shelves (
    id bigint NOT NULL,
    kind character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    auth character varying NOT NULL COLLATE pg_catalog."C",
    passages bigint NOT NULL,
    length bigint NOT NULL
);
CREATE SEQUENCE public.past_shelves_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.past_shelves_id_seq OWNED BY public.past_shelves.id;
CREATE TABLE public.past_sketches (
    seq bigint NOT NULL,
    shelf bigint,
    at double precision,
    sketch bit(384)
);
ALTER TABLE ONLY public.past_sketches ALTER COLUMN sketch SET STATISTICS 0;
CREATE TABLE public.past_vectors (
    seq bigint NOT NULL,
    model character varying NOT NULL COLLATE pg_catalog."C",
    vector bytea NOT NULL
);
ALTER TABLE ONLY public.past_vectors ALTER COLUMN vector SET STATISTICS 0;
CREATE SEQUENCE public.past_vectors_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.past_vectors_seq_seq OWNED BY public.past_vectors.seq;
CREATE TABLE public.proposals (
    id character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    agent character varying NOT NULL COLLATE pg_catalog."C",
    operation character varying NOT NULL COLLATE pg_catalog."C",
    entries character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.proposals ALTER COLUMN entries SET STATISTICS 0;
CREATE TABLE public.reverts (
    seq bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    since double precision NOT NULL,
    until double precision NOT NULL,
    undoes character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.reverts_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.reverts_seq_seq OWNED BY public.reverts.seq;
CREATE TABLE public.revisions (
    id bigint NOT NULL,
    latest bigint NOT NULL,
    removal bigint NOT NULL
);
CREATE TABLE public.rivals (
    key bigint NOT NULL,
    project character varying NOT NULL COLLATE pg_catalog."C",
    domain character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.settled (
    step character varying NOT NULL COLLATE pg_catalog."C",
    key character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.shared_version (
    version_num character varying(32) NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.sync_files (
    id bigint NOT NULL,
    name character varying NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    modified bigint NOT NULL,
    key_id character varying NOT NULL COLLATE pg_catalog."C",
    entries bigint NOT NULL,
    retired boolean NOT NULL
);
CREATE SEQUENCE public.sync_files_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sync_files_id_seq OWNED BY public.sync_files.id;
CREATE TABLE public.tokens (
    id character varying NOT NULL COLLATE pg_catalog."C",
    hash character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    created_at double precision NOT NULL,
    expires_at double precision,
    project character varying DEFAULT ''::character varying NOT NULL
);
ALTER TABLE ONLY public.activity ALTER COLUMN seq SET DEFAULT nextval('public.activity_seq_seq'::regclass);
ALTER TABLE ONLY public.backlog ALTER COLUMN seq SET DEFAULT nextval('public.backlog_seq_seq'::regclass);
ALTER TABLE ONLY public.entries ALTER COLUMN seq SET DEFAULT nextval('public.entries_seq_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN seq SET DEFAULT nextval('public.events_seq_seq'::regclass);
ALTER TABLE ONLY public.memories ALTER COLUMN key SET DEFAULT nextval('public.memories_key_seq'::regclass);
ALTER TABLE ONLY public.passages ALTER COLUMN id SET DEFAULT nextval('public.passages_id_seq'::regclass);
ALTER TABLE ONLY public.past ALTER COLUMN seq SET DEFAULT nextval('public.past_seq_seq'::regclass);
ALTER TABLE ONLY public.past_shelves ALTER COLUMN id SET DEFAULT nextval('public.past_shelves_id_seq'::regclass);
ALTER TABLE ONLY public.past_vectors ALTER COLUMN seq SET DEFAULT nextval('public.past_vectors_seq_seq'::regclass);
ALTER TABLE ONLY public.reverts ALTER COLUMN seq SET DEFAULT nextval('public.reverts_seq_seq'::regclass);
ALTER TABLE ONLY public.sync_files ALTER COLUMN id SET DEFAULT nextval('public.sync_files_id_seq'::regclass);
INSERT INTO public.activity VALUES (1, 1798542559.9641817, 'owner', 'cli', 'read', 'list', '18d36617b1173cba84011304feeb00d4', '');
INSERT INTO public.activity VALUES (2, 1798542560.8704731, 'codex', 'stdio', 'read', 'remember', 'ea66d6efe216e228e25e938edd9464ab', '');
INSERT INTO public.activity VALUES (3, 1798542563.4219234, 'owner', 'cli', 'granted', 'ui.link', '', 'a link to the dashboard');
INSERT INTO public.activity VALUES (4, 1798542563.4351206, 'owner', 'cli', 'granted', 'ui.link', '', 'a link to the dashboard');
INSERT INTO public.activity VALUES (5, 1798542563.64657, 'owner', 'cli', 'synced', 'sync.join', '', 'joined');
INSERT INTO public.activity VALUES (6, 1798542563.64864, 'owner', 'cli', 'synced', 'sync.join', '', '0 entries merged, 19 published');
INSERT INTO public.activity VALUES (7, 1798542563.8463926, 'owner', 'cli', 'read', 'list', '58eb3e2dbfc3192fec818b650066e91d 38823be9fc1547990706571972955490 0bfa9ff2dfe83191914890c90a432de5', '');
INSERT INTO public.agents VALUES ('codex', 'launch', 'stdio', 1798542559.612982);
INSERT INTO public.agents VALUES ('cursor', 'launch', 'stdio', 1798542561.1473303);
INSERT INTO public.agents VALUES ('gemini', 'launch', 'stdio', 1798542561.3542106);
INSERT INTO public.backlog VALUES (12, 'llm', '30b92ab4a3da21520c42637199fd5fcd', '71925a72b165eb1c9c5031ad14b44da4', '{"agent":"codex","auth":"launch","channel":"stdio","checkout":null,"directory":"","project":"shop","session":"first"}');
INSERT INTO public.backlog VALUES (14, 'llm', '868d5d00b581cd2f904de2b5e6208bb4', 'f8e9fb9e483c54f04f76940aa5a5cf63', '{"agent":"codex","auth":"launch","channel":"stdio","checkout":null,"directory":"","project":"shop","session":"second"}');
INSERT INTO public.backlog VALUES (15, 'rules', 'b0d581f399b51e646158671504195bef', 'ab263d2b7e6ae3a424608fc8ca6370a1', '{"agent":"codex","auth":"launch","channel":"stdio","checkout":null,"directory":"","project":"shop","session":"unread"}');
INSERT INTO public.captured_sessions VALUES ('1bdf8413f9694fd68ff755cc5f2f2d71', 1798542559.369619);
INSERT INTO public.captured_sessions VALUES ('1cfd90b70dc67417ef921c686c969ba8', 1798542560.4077704);
INSERT INTO public.captured_sessions VALUES ('d38e74e0b4b6b616638a4fed2d50ad27', 1798542561.0934572);
INSERT INTO public.captured_sessions VALUES ('0d0e7b3c677b8cc62908aa1db3097780', 1798542561.2945602);
INSERT INTO public.documents VALUES (3, 'we use sqlite sq lite for the job queue', 'We use SQLite for the job queue', '{"id":"0bfa9ff2dfe83191914890c90a432de5","revisions":[{"id":"f2a656968ba8d894d992fe450b9d16ab","by":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:09:20.759904+00:00","body":{"content":"We use SQLite for the job queue","project":"name:shop","domain":"general","source":"observed","permanence":"active","session":"folded"}}],"writer":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"creator":"codex","identity":"47c0743bd74f2ae5c648f4c99d9f5f39","created_at":1798542560.759904,"updated_at":1798542560.759904,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798542560.759904,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (2, 'use sqlite sq lite for the job queue redi would be a second servic to run', 'Use SQLite for the job queue. Redis would be a second service to run.', '{"id":"ea66d6efe216e228e25e938edd9464ab","revisions":[{"id":"d0e6984212f6c7e5fae80edfe6d50dfb","by":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:09:20.541230+00:00","body":{"content":"Use SQLite for the job queue. Redis would be a second service to run.","type":"decision","project":"name:shop","domain":"general","source":"observed","permanence":"active","created_at":"2026-12-29T11:09:20.407770+00:00","session":"folded","ref":"","origin":"a captured session"}}],"writer":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"creator":"codex","identity":"1b172c7dda045047e8276587a88e9406","created_at":1798542560.40777,"updated_at":1798542560.40777,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798542560.40777,"usefulness":0,"flagged":false,"superseded_by":"0bfa9ff2dfe83191914890c90a432de5","valid_to":1798542560.941833,"links":[]}');
INSERT INTO public.documents VALUES (4, 'alway squash commit', 'Always squash commits.', '{"id":"2e5c560b0c381981801c7204d3418735","revisions":[{"id":"c0541993b049939cad3c25e668a9c16d","by":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:09:21.187286+00:00","body":{"content":"Always squash commits.","type":"guideline","project":"name:shop","domain":"general","source":"stated","permanence":"active","created_at":"2026-12-29T11:09:21.093457+00:00","session":"one","origin":"a captured session"}}],"writer":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"creator":"cursor","identity":"d53f59fda95a7d9eb9fc1bf847783df5","created_at":1798542561.093457,"updated_at":1798542561.093457,"forgotten":true,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.9,"decay":0.02,"touched_at":1798542561.093457,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (5, 'alway sign tag', 'Always sign tags.', '{"id":"38823be9fc1547990706571972955490","revisions":[{"id":"f9155a861f1865693ba691a5881ef936","by":{"agent":"gemini","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:09:21.393800+00:00","body":{"content":"Always sign tags.","type":"guideline","project":"name:shop","domain":"general","source":"stated","permanence":"active","created_at":"2026-12-29T11:09:21.294560+00:00","session":"one","origin":"a captured session"}}],"writer":{"agent":"gemini","device":"laptop","channel":"stdio","auth":"launch"},"creator":"gemini","identity":"a1b004d2e3cf79ecbcfebd0135c33984","created_at":1798542561.29456,"updated_at":1798542561.29456,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.9,"decay":0.02,"touched_at":1798542561.29456,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (6, 'the folder has no git', 'The folder has no git', '{"id":"58eb3e2dbfc3192fec818b650066e91d","revisions":[{"id":"ef03847cfc8ebe4898ff6c17cc3f1443","by":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:09:23.705441+00:00","body":{"content":"The folder has no git","project":"folder:1c400e7572d0232bd09c1bad656a4753","domain":"general","source":"observed","permanence":"active"}}],"writer":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"creator":"codex","identity":"fbfa7c6b4bdfde64d9153e592bf3deb4","created_at":1798542563.705441,"updated_at":1798542563.705441,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798542563.705441,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.entries VALUES (1, 'a07cec3157c6cb72ce68beaf958ecebc', 'bea05d070225c3fc4b1a75322898fbb8', 'project', 'codex', 1798542559.714309, NULL, '{"at":"2026-12-29T11:09:19.714309+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"a07cec3157c6cb72ce68beaf958ecebc","parents":[],"slot":"project","subject":"bea05d070225c3fc4b1a75322898fbb8"}', '{"keys":["name:shop"],"name":"shop","root":""}', false);
INSERT INTO public.entries VALUES (2, '222be9a03746a06a3caf2e1790b8af2a', '18d36617b1173cba84011304feeb00d4', 'content', 'codex', 1798542559.713463, NULL, '{"at":"2026-12-29T11:09:19.713463+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"222be9a03746a06a3caf2e1790b8af2a","parents":[],"slot":"content","subject":"18d36617b1173cba84011304feeb00d4"}', NULL, false);
INSERT INTO public.entries VALUES (3, 'b2e1c2d87c7d2e1debce3cd377523436', '18d36617b1173cba84011304feeb00d4', 'evidence', 'codex', 1798542559.714025, NULL, '{"at":"2026-12-29T11:09:19.714025+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"b2e1c2d87c7d2e1debce3cd377523436","parents":[],"slot":"evidence","subject":"18d36617b1173cba84011304feeb00d4"}', NULL, false);
INSERT INTO public.entries VALUES (4, '79ace3a59a41a7320a9b5ece53a4ab96', '18d36617b1173cba84011304feeb00d4', 'erase', 'owner', 1798542560.057535, NULL, '{"at":"2026-12-29T11:09:20.057535+00:00","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"final":true,"id":"79ace3a59a41a7320a9b5ece53a4ab96","parents":[],"slot":"erase","subject":"18d36617b1173cba84011304feeb00d4"}', NULL, false);
INSERT INTO public.entries VALUES (5, 'd0e6984212f6c7e5fae80edfe6d50dfb', 'ea66d6efe216e228e25e938edd9464ab', 'content', 'codex', 1798542560.54123, NULL, '{"at":"2026-12-29T11:09:20.541230+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"d0e6984212f6c7e5fae80edfe6d50dfb","parents":[],"slot":"content","subject":"ea66d6efe216e228e25e938edd9464ab"}', '{"content":"Use SQLite for the job queue. Redis would be a second service to run.","created_at":"2026-12-29T11:09:20.407770+00:00","domain":"general","origin":"a captured session","permanence":"active","project":"name:shop","ref":"","session":"folded","source":"observed","type":"decision"}', false);
INSERT INTO public.entries VALUES (6, 'b18e610dff45c7f2b59fc6b8600aa602', 'ea66d6efe216e228e25e938edd9464ab', 'evidence', 'codex', 1798542560.541903, NULL, '{"at":"2026-12-29T11:09:20.541903+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"b18e610dff45c7f2b59fc6b8600aa602","parents":[],"slot":"evidence","subject":"ea66d6efe216e228e25e938edd9464ab"}', '{"at":"2026-12-29T11:09:20.407770+00:00","event":"8f80d4df97af7d9facff4269880d17b3","excerpt":"Use SQLite for the job queue\nRedis would be a second service to run.","kind":"commit","session":"folded"}', false);
INSERT INTO public.entries VALUES (7, 'f2a656968ba8d894d992fe450b9d16ab', '0bfa9ff2dfe83191914890c90a432de5', 'content', 'codex', 1798542560.759904, NULL, '{"at":"2026-12-29T11:09:20.759904+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"f2a656968ba8d894d992fe450b9d16ab","parents":[],"slot":"content","subject":"0bfa9ff2dfe83191914890c90a432de5"}', '{"content":"We use SQLite for the job queue","domain":"general","permanence":"active","project":"name:shop","session":"folded","source":"observed"}', false);
INSERT INTO public.entries VALUES (8, 'f76c1a28c5a89a20e33c1bdfff6b3a52', '0bfa9ff2dfe83191914890c90a432de5', 'evidence', 'codex', 1798542561.022956, NULL, '{"at":"2026-12-29T11:09:21.022956+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"f76c1a28c5a89a20e33c1bdfff6b3a52","parents":[],"slot":"evidence","subject":"0bfa9ff2dfe83191914890c90a432de5"}', '{"agent":"codex","at":"2026-12-29T11:09:20.407770+00:00","event":"8f80d4df97af7d9facff4269880d17b3","excerpt":"Use SQLite for the job queue\nRedis would be a second service to run.","kind":"commit","session":"folded"}', false);
INSERT INTO public.entries VALUES (9, '68312b4a34f81ea8ef0a0c2d7971a14a', 'ea66d6efe216e228e25e938edd9464ab', 'validity', 'codex', 1798542561.026331, NULL, '{"at":"2026-12-29T11:09:21.026331+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"68312b4a34f81ea8ef0a0c2d7971a14a","parents":[],"slot":"validity","subject":"ea66d6efe216e228e25e938edd9464ab"}', '{"superseded_by":"0bfa9ff2dfe83191914890c90a432de5","valid_to":"2026-12-29T11:09:20.941833+00:00"}', false);
INSERT INTO public.entries VALUES (10, 'c0541993b049939cad3c25e668a9c16d', '2e5c560b0c381981801c7204d3418735', 'content', 'cursor', 1798542561.187286, NULL, '{"at":"2026-12-29T11:09:21.187286+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"c0541993b049939cad3c25e668a9c16d","parents":[],"slot":"content","subject":"2e5c560b0c381981801c7204d3418735"}', '{"content":"Always squash commits.","created_at":"2026-12-29T11:09:21.093457+00:00","domain":"general","origin":"a captured session","permanence":"active","project":"name:shop","session":"one","source":"stated","type":"guideline"}', false);
INSERT INTO public.entries VALUES (11, 'afb74c09ded7fec255532de30d0cbabd', '2e5c560b0c381981801c7204d3418735', 'evidence', 'cursor', 1798542561.187749, NULL, '{"at":"2026-12-29T11:09:21.187749+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"afb74c09ded7fec255532de30d0cbabd","parents":[],"slot":"evidence","subject":"2e5c560b0c381981801c7204d3418735"}', '{"at":"2026-12-29T11:09:21.093457+00:00","event":"447acbfcaff302d500f6209f07fb2266","excerpt":"Always squash commits.","kind":"prompt","session":"one"}', false);
INSERT INTO public.entries VALUES (12, 'f9155a861f1865693ba691a5881ef936', '38823be9fc1547990706571972955490', 'content', 'gemini', 1798542561.3938, NULL, '{"at":"2026-12-29T11:09:21.393800+00:00","by":{"agent":"gemini","auth":"launch","channel":"stdio","device":"laptop"},"id":"f9155a861f1865693ba691a5881ef936","parents":[],"slot":"content","subject":"38823be9fc1547990706571972955490"}', '{"content":"Always sign tags.","created_at":"2026-12-29T11:09:21.294560+00:00","domain":"general","origin":"a captured session","permanence":"active","project":"name:shop","session":"one","source":"stated","type":"guideline"}', false);
INSERT INTO public.entries VALUES (13, '4bf164da73d29bc7fcb926555e305531', '38823be9fc1547990706571972955490', 'evidence', 'gemini', 1798542561.394288, NULL, '{"at":"2026-12-29T11:09:21.394288+00:00","by":{"agent":"gemini","auth":"launch","channel":"stdio","device":"laptop"},"id":"4bf164da73d29bc7fcb926555e305531","parents":[],"slot":"evidence","subject":"38823be9fc1547990706571972955490"}', '{"at":"2026-12-29T11:09:21.294560+00:00","event":"6bf2ddb968128a2623a8f10cda07e40c","excerpt":"Always sign tags.","kind":"prompt","session":"one"}', false);
INSERT INTO public.entries VALUES (14, '195f6274882046d71addf009615f6d3f', '2e5c560b0c381981801c7204d3418735', 'evidence', 'owner', 1798542561.519032, 'd3bff50299eaaddc9d40fc5f78923df3', '{"at":"2026-12-29T11:09:21.519032+00:00","batch":"d3bff50299eaaddc9d40fc5f78923df3","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"195f6274882046d71addf009615f6d3f","parents":["afb74c09ded7fec255532de30d0cbabd"],"slot":"evidence","subject":"2e5c560b0c381981801c7204d3418735"}', '{}', false);
INSERT INTO public.entries VALUES (15, '4ca4055ecfed6b6c1aa547818bcf274e', '2e5c560b0c381981801c7204d3418735', 'state', 'owner', 1798542561.52609, 'd3bff50299eaaddc9d40fc5f78923df3', '{"at":"2026-12-29T11:09:21.526090+00:00","batch":"d3bff50299eaaddc9d40fc5f78923df3","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"4ca4055ecfed6b6c1aa547818bcf274e","parents":[],"slot":"state","subject":"2e5c560b0c381981801c7204d3418735"}', '{"forgotten":true,"reason":"reverted","saw":["c0541993b049939cad3c25e668a9c16d"]}', false);
INSERT INTO public.entries VALUES (16, '0ebf7b5cc3e06da859924eec2cc53dcd', '38823be9fc1547990706571972955490', 'evidence', 'owner', 1798542561.620868, '11f07916bc2098eb590cdedf328d15c0', '{"at":"2026-12-29T11:09:21.620868+00:00","batch":"11f07916bc2098eb590cdedf328d15c0","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"0ebf7b5cc3e06da859924eec2cc53dcd","parents":["4bf164da73d29bc7fcb926555e305531"],"slot":"evidence","subject":"38823be9fc1547990706571972955490"}', '{}', false);
INSERT INTO public.entries VALUES (17, 'f7086d73fa868e3ccd2b5716e1a7cf79', '38823be9fc1547990706571972955490', 'state', 'owner', 1798542561.622357, '11f07916bc2098eb590cdedf328d15c0', '{"at":"2026-12-29T11:09:21.622357+00:00","batch":"11f07916bc2098eb590cdedf328d15c0","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"f7086d73fa868e3ccd2b5716e1a7cf79","parents":[],"slot":"state","subject":"38823be9fc1547990706571972955490"}', '{"forgotten":true,"reason":"reverted","saw":["f9155a861f1865693ba691a5881ef936"]}', false);
INSERT INTO public.entries VALUES (18, 'c422ef5626568012548f71c5ab66847e', '38823be9fc1547990706571972955490', 'evidence', 'owner', 1798542561.66738, 'f5364993863ba08ccd29696ee85d53c7', '{"at":"2026-12-29T11:09:21.667380+00:00","batch":"f5364993863ba08ccd29696ee85d53c7","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"c422ef5626568012548f71c5ab66847e","parents":["0ebf7b5cc3e06da859924eec2cc53dcd"],"slot":"evidence","subject":"38823be9fc1547990706571972955490"}', '{"at":"2026-12-29T11:09:21.294560+00:00","event":"6bf2ddb968128a2623a8f10cda07e40c","excerpt":"Always sign tags.","kind":"prompt","session":"one"}', false);
INSERT INTO public.entries VALUES (19, 'c266fbfd795937183a5eccb68d9bc94d', '38823be9fc1547990706571972955490', 'state', 'owner', 1798542561.673386, 'f5364993863ba08ccd29696ee85d53c7', '{"at":"2026-12-29T11:09:21.673386+00:00","batch":"f5364993863ba08ccd29696ee85d53c7","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"c266fbfd795937183a5eccb68d9bc94d","parents":["f7086d73fa868e3ccd2b5716e1a7cf79"],"slot":"state","subject":"38823be9fc1547990706571972955490"}', '{"forgotten":false,"reason":"reverted","saw":["f9155a861f1865693ba691a5881ef936"]}', false);
INSERT INTO public.entries VALUES (20, '9e8972c3b4982e082b10302805466227', '353626171463beaee1f92bf451f2a059', 'project', 'codex', 1798542563.70593, NULL, '{"at":"2026-12-29T11:09:23.705930+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"9e8972c3b4982e082b10302805466227","parents":[],"slot":"project","subject":"353626171463beaee1f92bf451f2a059"}', '{"keys":["folder:1c400e7572d0232bd09c1bad656a4753"],"name":"plain","root":""}', false);
INSERT INTO public.entries VALUES (21, 'ef03847cfc8ebe4898ff6c17cc3f1443', '58eb3e2dbfc3192fec818b650066e91d', 'content', 'codex', 1798542563.705441, NULL, '{"at":"2026-12-29T11:09:23.705441+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"ef03847cfc8ebe4898ff6c17cc3f1443","parents":[],"slot":"content","subject":"58eb3e2dbfc3192fec818b650066e91d"}', '{"content":"The folder has no git","domain":"general","permanence":"active","project":"folder:1c400e7572d0232bd09c1bad656a4753","source":"observed"}', false);
INSERT INTO public.events VALUES (2, '8f80d4df97af7d9facff4269880d17b3', 'c70231503eb03a172e5c6f714b03f251', 1798542560.4077704, 'codex', 'launch', 'folded', 'name:shop', 'commit', NULL, '[]', '', '', 'Use SQLite for the job queue
Redis would be a second service to run.', '', '', false);
INSERT INTO public.events VALUES (3, '447acbfcaff302d500f6209f07fb2266', '995df3ab0f42dfd5e3fa748cc05b2a64', 1798542561.0934572, 'cursor', 'launch', 'one', 'name:shop', 'prompt', NULL, '[]', '', '', 'Always squash commits.', '', '', false);
INSERT INTO public.events VALUES (4, '6bf2ddb968128a2623a8f10cda07e40c', 'c0640bce8e3c2bd93d5df6c91ef5b4a3', 1798542561.2945602, 'gemini', 'launch', 'one', 'name:shop', 'prompt', NULL, '[]', '', '', 'Always sign tags.', '', '', false);
INSERT INTO public.events VALUES (5, '39c365396bfdfed977520014392c9455', 'fc4f0293d9be6d4e8c466c9f72e4ff81', 1798542561.7202969, 'codex', 'launch', 'consulted', 'name:shop', 'prompt', NULL, '[]', '', '', 'btw the invoices are rendered by Gotenberg, which runs beside the API', '', '', false);
INSERT INTO public.events VALUES (6, 'b3fc1d788646a35c1fe4e1aaa848d70a', 'e3c91b60e7cdc6a6e74159a01abde6fc', 1798542561.726948, 'codex', 'launch', 'consulted', 'name:shop', 'prompt', NULL, '[]', '', '', 'the reports are mailed by Postmark, which has a sandbox', '', '', false);
INSERT INTO public.events VALUES (7, '52fe7fb40489e5e2abdbdc21de4c6b1d', '966f56767ad375457e5b8df12fe16ca0', 1798542562.5899127, 'codex', 'launch', 'second', 'name:shop', 'prompt', NULL, '[]', '', '', 'the second queue is drained by Sidekiq, which runs beside the API', '', '', false);
INSERT INTO public.events VALUES (8, '49862a85bed4be4cb54528b1af34558c', '458d182bf5decd2c191e95e304fbcce0', 1798542562.936223, 'codex', 'launch', 'first', 'name:shop', 'prompt', NULL, '[]', '', '', 'the first queue is drained by Sidekiq, which runs beside the API', '', '', false);
INSERT INTO public.events VALUES (9, 'dfef08497dc91523e132d60896ca0792', 'a97b71e28d46ca960ed38f7abb8dcf9f', 1798542563.195469, 'codex', 'launch', 'second', 'name:shop', 'prompt', NULL, '[]', '', '', 'the second queue is drained by Sidekiq, which runs beside the API', '', '', false);
INSERT INTO public.events VALUES (10, '5f82d4db6a0fa12b8690ea734764d6d6', '2357e9f1944e2329175f6e58567f43db', 1798542563.3745112, 'codex', 'launch', 'unread', 'name:shop', 'prompt', NULL, '[]', '', '', 'Never force-push to main.', '', '', false);
INSERT INTO public.flags VALUES ('derived', '1');
INSERT INTO public.flags VALUES ('published', 'e3b0c44298fc1c149afbf4c8996fb924:19');
INSERT INTO public.folders VALUES ('/tmp/hub-sample/plain', 'folder:1c400e7572d0232bd09c1bad656a4753');
INSERT INTO public.folders VALUES ('inode:2244660', 'folder:1c400e7572d0232bd09c1bad656a4753');
INSERT INTO public.grants VALUES ('sample', '*', '*', 'propose', '');
INSERT INTO public.grants VALUES ('sample', '*', '*', 'none', 'token');
INSERT INTO public.grants VALUES ('sample', '*', '*', 'read-write', 'local');
INSERT INTO public.holdings VALUES (1, 1, true);
INSERT INTO public.holdings VALUES (2, 1, false);
INSERT INTO public.holdings VALUES (3, 1, false);
INSERT INTO public.holdings VALUES (4, 1, false);
INSERT INTO public.holdings VALUES (5, 1, true);
INSERT INTO public.holdings VALUES (6, 1, true);
INSERT INTO public.holdings VALUES (7, 1, true);
INSERT INTO public.holdings VALUES (8, 1, true);
INSERT INTO public.holdings VALUES (9, 1, true);
INSERT INTO public.holdings VALUES (10, 1, true);
INSERT INTO public.holdings VALUES (11, 1, true);
INSERT INTO public.holdings VALUES (12, 1, true);
INSERT INTO public.holdings VALUES (13, 1, true);
INSERT INTO public.holdings VALUES (14, 1, false);
INSERT INTO public.holdings VALUES (15, 1, true);
INSERT INTO public.holdings VALUES (16, 1, false);
INSERT INTO public.holdings VALUES (17, 1, true);
INSERT INTO public.holdings VALUES (18, 1, true);
INSERT INTO public.holdings VALUES (19, 1, true);
INSERT INTO public.injections VALUES ('codex', 'one', 'given', 1798542563.7872934, '');
INSERT INTO public.keywords VALUES (3, '{use,queue,lite,for,we,sqlite,the,job,sq}');
INSERT INTO public.keywords VALUES (2, '{use,queue,lite,for,a,sqlite,servic,second,the,redi,job,run,be,sq,would,to}');
INSERT INTO public.keywords VALUES (4, '{commit,squash,alway}');
INSERT INTO public.keywords VALUES (5, '{tag,sign,alway}');
INSERT INTO public.keywords VALUES (6, '{has,the,folder,no,git}');
INSERT INTO public.local_values VALUES ('database.id', '"7d5e1ce970a3f87c0b535f9058411180"');
INSERT INTO public.local_values VALUES ('database.settings', '{"capture.days":14,"capture.enabled":true,"capture.exclude":[],"capture.max_events":20000,"permissions.local":"read-write","permissions.token":"read-only","scrub.actions":{},"scrub.allow":[],"scrub.preset":"default","scrub/":{},"search.model":"none","sync.keep_out":[]}');
INSERT INTO public.local_values VALUES ('salt', '"7fef2f312890225c3284f19046192866"');
INSERT INTO public.local_values VALUES ('distil.allowance', '{"calls":1,"day":"2026-12-29","failures":1,"hint":"Put the key alone in a file, and name it in `key_file` under [distil].","problem":"There is no API key in the variable HUB_SAMPLE_KEY of the hub.","settings":"cdce65dfcccb9071ae441c978746d196","until":1798542622.8789694}');
INSERT INTO public.local_values VALUES ('dashboard.passes', '{"2cbf9055791ff773d1aab172681983c28c1375ff231db1408fea326bcf7234a6":{"key":"","since":1798542563.423915,"until":1798542863.423915},"8609aa52df29c5598ae615bf0a1bf80c848f03c5bd914ff0c36daef49b52fef7":{"key":"7db54d65c080cdf503345ef04e0d789f353daf3707fc466483a7ede360a9e6bd","since":1798542563.4368107,"until":1799147363.4368107}}');
INSERT INTO public.local_values VALUES ('secret.sync', '"@CODE@"');
INSERT INTO public.local_values VALUES ('sync.pairing', '{"folder":"/tmp/hub-sample/sync","former_keys":[],"peers":[]}');
INSERT INTO public.local_values VALUES ('sync.outcome', '{"errors":["Cannot read the sync folder /tmp/hub-sample/sync: No such file or directory. Mount it, or wait for it to arrive. If it has moved or was emptied, run `hub sync init FOLDER`."],"problems":[]}');
INSERT INTO public.local_version VALUES ('0005');
INSERT INTO public.memories VALUES (2, 'ea66d6efe216e228e25e938edd9464ab', 'decision', 'name:shop', 'general', '', 'codex', 'codex', false, false, false, false, 'active', 0.75, 0.02, 1798542560, 0, 1798542560.40777, 1798542560.40777, 1798542560.40777, 1798542560.941833, NULL, 'folded', 16, '18fca5f8163f38d2ca504356ebdabd83', '1b172c7dda045047e8276587a88e9406', '', 5);
INSERT INTO public.memories VALUES (3, '0bfa9ff2dfe83191914890c90a432de5', 'fact', 'name:shop', 'general', '', 'codex', 'codex', false, false, false, false, 'active', 0.75, 0.02, 1798542560, 0, 1798542560.759904, 1798542560.759904, 1798542560.759904, NULL, NULL, 'folded', 9, 'faaa04972a7194f306f17d21b801eab4', '47c0743bd74f2ae5c648f4c99d9f5f39', '', 5);
INSERT INTO public.memories VALUES (4, '2e5c560b0c381981801c7204d3418735', 'guideline', 'name:shop', 'general', '', 'cursor', 'cursor', false, false, true, false, 'active', 0.9, 0.02, 1798542561, 0, 1798542561.093457, 1798542561.093457, 1798542561.093457, NULL, NULL, 'one', 3, '5bd842806688beadaa7f74d29143443c', 'd53f59fda95a7d9eb9fc1bf847783df5', '', 8);
INSERT INTO public.memories VALUES (5, '38823be9fc1547990706571972955490', 'guideline', 'name:shop', 'general', '', 'gemini', 'gemini', false, false, false, false, 'active', 0.9, 0.02, 1798542561, 0, 1798542561.29456, 1798542561.29456, 1798542561.29456, NULL, NULL, 'one', 3, '388622de41e1c90dd192fc4833de2e73', 'a1b004d2e3cf79ecbcfebd0135c33984', '', 10);
INSERT INTO public.memories VALUES (6, '58eb3e2dbfc3192fec818b650066e91d', 'fact', 'folder:1c400e7572d0232bd09c1bad656a4753', 'general', '', 'codex', 'codex', false, false, false, false, 'active', 0.75, 0.02, 1798542563, 0, 1798542563.705441, 1798542563.705441, 1798542563.705441, NULL, NULL, '', 5, '35bceaa5008f2364c85d711213321823', 'fbfa7c6b4bdfde64d9153e592bf3deb4', '', 11);
INSERT INTO public.past VALUES (1, '21f1db21ecd4bc3b5e392eac3568fd1e', 1, 1, 0, 1700000000, false, 'sample', 'a', 'prompt', '', 'Why do jobs run twice?', 'whi do job run twice §1');
INSERT INTO public.past VALUES (2, 'de61b00a6074c57dc31b61ce1185e3b3', 1, 1, 0, 1700000001, false, 'sample', 'b', 'tool', '
src/queue.py
', 'replace src/queue.py', 'replac srcqueuepy src queuepi queuepy queue py §1');
INSERT INTO public.past VALUES (3, 'bd55743b9b1d85f2b27065b0279eb8eb', 1, 1, 0, 1700000002, false, 'sample', 'c', 'reply', '', 'The lease was too short.', 'the leas was too short §1');
INSERT INTO public.past VALUES (4, '7ce7b862f0b7ccf89bb4a8e765391ab6', 2, 4, 0, 1700000000, false, 'abababababababababababababababababababab', '', 'commit', '
src/queue.py
', 'Lengthen the lease', 'lengthen the leas srcqueuepy src queuepi queuepy queue py §2');
INSERT INTO public.past_shelves VALUES (1, 'session', 'name:shop', 'gemini', 'launch', 3, 17);
INSERT INTO public.past_shelves VALUES (2, 'commit', 'name:shop', '', '', 1, 9);
INSERT INTO public.past_sketches VALUES (4, 2, 1700000000, B'111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111');
INSERT INTO public.past_vectors VALUES (1, '', '\x');
INSERT INTO public.past_vectors VALUES (3, '', '\x');
INSERT INTO public.past_vectors VALUES (4, 'sample', '\x80017f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f7f');
INSERT INTO public.reverts VALUES (1, 'd3bff50299eaaddc9d40fc5f78923df3', 'cursor', 1798538961.4823804, 1798542561.4778385, '');
INSERT INTO public.reverts VALUES (2, '11f07916bc2098eb590cdedf328d15c0', 'gemini', 1798538961.6030252, 1798542561.6016247, '');
INSERT INTO public.reverts VALUES (3, 'f5364993863ba08ccd29696ee85d53c7', '', 0, 0, '11f07916bc2098eb590cdedf328d15c0');
INSERT INTO public.revisions VALUES (1, 11, 2);
INSERT INTO public.settled VALUES ('promoted', 'd440c533af1da58de1c1dd1429aa1947');
INSERT INTO public.settled VALUES ('promoted', '72f733cec6aa8ed114804f303bc0d2d3');
INSERT INTO public.settled VALUES ('folded', '0bfa9ff2dfe83191914890c90a432de5');
INSERT INTO public.settled VALUES ('promoted', 'e2eb912a1f503339ff81f081e8a0c5ff');
INSERT INTO public.settled VALUES ('promoted', '70493a3e6a39738b394ca4d6b649366d');
INSERT INTO public.settled VALUES ('consulted', '5fecefadb50104554c7f3bf48de91e60:39c365396bfd');
INSERT INTO public.settled VALUES ('consulted', '5fecefadb50104554c7f3bf48de91e60:b3fc1d788646');
INSERT INTO public.shared_version VALUES ('0003');
INSERT INTO public.sync_files VALUES (1, '5d2b0668566130dc8f86af518bb8e11c.hubsync', 1665, 1798542563598675970, 'e1817f38cde82f86', 19, false);
INSERT INTO public.tokens VALUES ('0a0b0c0d', '0f35d0ae14518b96bd6d3fec3ca15801fd58c9e048b1ccdea11a71378f2acdc9', 'sample', 1798218977, NULL, 'name:lab');
SELECT pg_catalog.setval('public.activity_seq_seq', 7, true);
SELECT pg_catalog.setval('public.backlog_seq_seq', 15, true);
SELECT pg_catalog.setval('public.entries_seq_seq', 21, true);
SELECT pg_catalog.setval('public.events_seq_seq', 10, true);
SELECT pg_catalog.setval('public.memories_key_seq', 6, true);
SELECT pg_catalog.setval('public.passages_id_seq', 1, false);
SELECT pg_catalog.setval('public.past_seq_seq', 1, false);
SELECT pg_catalog.setval('public.past_shelves_id_seq', 1, false);
SELECT pg_catalog.setval('public.past_vectors_seq_seq', 1, false);
SELECT pg_catalog.setval('public.reverts_seq_seq', 3, true);
SELECT pg_catalog.setval('public.sync_files_id_seq', 1, true);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (name, auth);
ALTER TABLE ONLY public.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.captured_sessions
    ADD CONSTRAINT captured_sessions_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.facets
    ADD CONSTRAINT facets_pkey PRIMARY KEY (key, kind, value);
ALTER TABLE ONLY public.flags
    ADD CONSTRAINT flags_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT holdings_pkey PRIMARY KEY (entry, file);
ALTER TABLE ONLY public.keywords
    ADD CONSTRAINT keywords_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (key, target, relation);
ALTER TABLE ONLY public.local_values
    ADD CONSTRAINT local_values_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.local_version
    ADD CONSTRAINT local_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.memories
    ADD CONSTRAINT memories_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.past_marks
    ADD CONSTRAINT past_marks_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.past
    ADD CONSTRAINT past_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.past_shelves
    ADD CONSTRAINT past_shelves_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.past_sketches
    ADD CONSTRAINT past_sketches_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.past_vectors
    ADD CONSTRAINT past_vectors_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reverts
    ADD CONSTRAINT reverts_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rivals
    ADD CONSTRAINT rivals_pkey PRIMARY KEY (key, project, domain);
ALTER TABLE ONLY public.settled
    ADD CONSTRAINT settled_pkey PRIMARY KEY (step, key);
ALTER TABLE ONLY public.shared_version
    ADD CONSTRAINT shared_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.sync_files
    ADD CONSTRAINT sync_files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
CREATE INDEX ix_activity_at ON public.activity USING btree (at);
CREATE INDEX ix_entries_agent_at ON public.entries USING btree (agent, at);
CREATE INDEX ix_entries_at ON public.entries USING btree (at);
CREATE INDEX ix_entries_batch ON public.entries USING btree (batch);
CREATE UNIQUE INDEX ix_entries_id ON public.entries USING btree (id);
CREATE INDEX ix_entries_slot ON public.entries USING btree (slot);
CREATE INDEX ix_entries_subject ON public.entries USING btree (subject);
CREATE INDEX ix_events_copied ON public.events USING btree (copied);
CREATE UNIQUE INDEX ix_events_id ON public.events USING btree (id);
CREATE INDEX ix_events_mark ON public.events USING btree (mark);
CREATE INDEX ix_events_project ON public.events USING hash (project);
CREATE INDEX ix_events_session ON public.events USING hash (session);
CREATE INDEX ix_facets_kind_value ON public.facets USING btree (kind, value);
CREATE INDEX ix_holdings_file ON public.holdings USING btree (file);
CREATE INDEX ix_injections_session ON public.injections USING hash (session);
CREATE INDEX ix_keywords_terms ON public.keywords USING gin (terms) WITH (fastupdate=off);
CREATE INDEX ix_links_target ON public.links USING btree (target);
CREATE INDEX ix_memories_created_at ON public.memories USING btree (created_at);
CREATE INDEX ix_memories_digest ON public.memories USING btree (digest);
CREATE INDEX ix_memories_entity ON public.memories USING btree (entity);
CREATE UNIQUE INDEX ix_memories_id ON public.memories USING btree (id);
CREATE INDEX ix_memories_identity ON public.memories USING btree (identity);
CREATE INDEX ix_memories_model ON public.memories USING btree (model);
CREATE INDEX ix_memories_project_created ON public.memories USING btree (project, created_at);
CREATE INDEX ix_memories_revision ON public.memories USING btree (revision);
CREATE INDEX ix_memories_type ON public.memories USING btree (type);
CREATE INDEX ix_passages_key ON public.passages USING btree (key);
CREATE INDEX ix_past_captured ON public.past USING btree (captured);
CREATE UNIQUE INDEX ix_past_id ON public.past USING btree (id);
CREATE INDEX ix_past_session_at ON public.past USING btree (session, at);
CREATE INDEX ix_past_shelf ON public.past USING btree (shelf);
CREATE INDEX ix_past_sketches ON public.past_sketches USING hnsw (sketch public.bit_hamming_ops);
CREATE INDEX ix_past_sketches_shelf ON public.past_sketches USING btree (shelf);
CREATE INDEX ix_past_terms ON public.past USING gin (string_to_array((terms)::text, ' '::text)) WITH (fastupdate=off);
ALTER INDEX public.ix_past_terms ALTER COLUMN 1 SET STATISTICS 0;
CREATE INDEX ix_past_turn ON public.past USING btree (turn);
CREATE INDEX ix_past_vectors_model ON public.past_vectors USING btree (model);
CREATE UNIQUE INDEX ix_tokens_hash ON public.tokens USING btree (hash);
CREATE TRIGGER document_changed AFTER INSERT OR DELETE OR UPDATE ON public.documents FOR EACH ROW EXECUTE FUNCTION public.follow_document();
