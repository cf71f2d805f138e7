#!/usr/bin/env node
import { loadBundle, writeCodeCaches } from '../core/load-bundle';

if (process.env.REDIS_LUA_WRITE_CODE_CACHE) process.once('exit', writeCodeCaches);
loadBundle('./cli-main.js');
